"""Importing plug-ins without touching `sys.path`, so that none can shadow a module."""

import itertools
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from skills.core.skill import Skill
from skills.external.plugin import skill_of

ENTRY_POINT_GROUP = "gemerkt.plugins"

_NO_PLUG_INS = (".", "_", "test_", "conftest.py")


@dataclass(frozen=True, slots=True)
class Loaded:
    origin: str
    """Where the operator should look."""
    outcome: Skill | str
    """A skill, or what went wrong."""


def from_folder(folder: Path) -> Iterator[Loaded]:
    try:
        paths = sorted(path for path in folder.iterdir() if _is_plug_in(path))
    except OSError as error:
        yield Loaded("plugins.folder", f"cannot read {folder}: {error.strerror}")
        return
    package = _package_for(folder)
    for path in paths:
        name = path.name.removesuffix(".py")
        if "." in name:
            yield Loaded(f"plug-in {path}", "rename it: a module's name holds no dot")
        else:
            yield from _load(str(path), partial(import_module, f"{package}.{name}"), folder)


def from_entry_points(names: Iterable[str]) -> Iterator[Loaded]:
    for name in names:
        installed = entry_points(group=ENTRY_POINT_GROUP)
        if name in installed.names:
            yield from _load(name, installed[name].load, None)
        else:
            known = ", ".join(sorted(installed.names)) or "none"
            cause = f"no such entry point in {ENTRY_POINT_GROUP}; installed: {known}"
            yield Loaded(f"plug-in {name}", cause)


def skills_in(source: object) -> list[Skill]:
    """Those of a module, or the one of a function."""
    values = list(vars(source).values()) if isinstance(source, ModuleType) else [source]
    return list({id(skill): skill for skill in map(skill_of, values) if skill}.values())


def _is_plug_in(path: Path) -> bool:
    is_module = path.suffix == ".py" or (path / "__init__.py").is_file()
    return is_module and not path.name.startswith(_NO_PLUG_INS)


def _package_for(folder: Path) -> str:
    """The folder as a package of its own, in which `from . import _shared` works."""
    names = (f"gemerkt_plugins_{number}" for number in itertools.count())
    spec = ModuleSpec(next(n for n in names if n not in sys.modules), None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[spec.name] = module_from_spec(spec)
    return spec.name


def _load(name: str, load: Callable[[], object], folder: Path | None) -> Iterator[Loaded]:
    origin = f"plug-in {name}"
    try:
        # Standard output belongs to `chat --json`.
        with redirect_stdout(sys.stderr):
            skills = skills_in(load())
    except (Exception, SystemExit) as error:
        file, line = _place(error, folder)
        where = "" if file in (name, None) else f", {file}"
        cause = error.msg if isinstance(error, SyntaxError) else error
        yield Loaded(
            f"{origin}{where}, line {line}" if line else origin, f"{type(error).__name__}: {cause}"
        )
        return
    yield from (Loaded(origin, skill) for skill in skills)
    if not skills:
        yield Loaded(origin, "it has no function with @skill; start a helper's name with _")


def _place(error: BaseException, folder: Path | None) -> tuple[str | None, int | None]:
    """The last line of the plug-in's own code on the way to the error."""
    frames = traceback.extract_tb(error.__traceback__)
    if folder:
        places = [(f.filename, f.lineno) for f in frames if folder in Path(f.filename).parents]
    else:
        places = [(f.filename, f.lineno) for f in frames if f.name == "<module>"][:1]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    return places[-1] if places else (None, None)
