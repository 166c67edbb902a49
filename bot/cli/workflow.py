"""`gemerkt workflow show`."""

from contextlib import suppress
from pathlib import Path

from bot.config.schema import Settings
from bot.errors import SetupError
from bot.knowledge_setup import defaults_of
from skills.language.locale import LANGUAGES, load_locale
from skills.workflows import loader
from skills.workflows.graph import SEARCH, Workflow, mermaid
from skills.workflows.skills import ASK, TASK


def show(settings: Settings, name: str | None) -> str:
    """`name` is a key or a file. Without one, every workflow."""
    try:
        own = loader.files_in(settings.workflows.folder) if settings.workflows.folder else []
        known: dict[str, Path | None] = {ASK: None, TASK: None} | {p.stem: p for p in own}
        if name is None:
            return "\n\n".join(mermaid(_load(settings, key, path)) for key, path in known.items())
        if name not in known and not name.lower().endswith(".toml"):
            raise SetupError(
                f'no workflow "{name}"; name a .toml file or one of {", ".join(known)}'
            )
        return mermaid(_load(settings, name, known.get(name, Path(name))))
    except loader.WorkflowError as error:
        raise SetupError(str(error)) from None


def readable(settings: Settings) -> dict[str, Workflow]:
    paths: dict[str, Path | None] = {ASK: None, TASK: None}
    with suppress(loader.WorkflowError):
        own = loader.files_in(settings.workflows.folder) if settings.workflows.folder else []
        paths = {path.stem: path for path in own} | paths
    workflows = {}
    for key, path in paths.items():
        with suppress(loader.WorkflowError):
            workflows[key] = _load(settings, key, path)
    return workflows


def _load(settings: Settings, key: str, path: Path | None) -> Workflow:
    defaults = defaults_of(settings)
    return (
        loader.read(path, defaults, _tools(settings))[0] if path else loader.shipped(key, defaults)
    )


def _tools(settings: Settings) -> set[str] | None:
    """None where only running the plug-ins would tell."""
    if settings.plugins.folder or settings.plugins.entry_points:
        return None
    built_in = set(load_locale(LANGUAGES[0]).data["skills"]) - {ASK, TASK, "help"}
    served = {f"{name}.{tool}" for name, server in settings.mcp.items() for tool in server.tools}
    return {SEARCH, *built_in, *settings.http, *served}
