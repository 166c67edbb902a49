"""`gemerkt workflow show`, and loading the workflows without opening the app."""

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
    """Return the Mermaid graph of the workflow with this key or file name, or of all for None."""
    try:
        own = loader.files_in(settings.workflows.folder) if settings.workflows.folder else []
        paths: dict[str, Path | None] = {ASK: None, TASK: None} | {p.stem: p for p in own}
        if name is None:
            return "\n\n".join(mermaid(_load(settings, key, path)) for key, path in paths.items())
        if name not in paths and not name.lower().endswith(".toml"):
            raise SetupError(
                f'no workflow "{name}"; name a .toml file or one of {", ".join(paths)}'
            )
        return mermaid(_load(settings, name, paths.get(name, Path(name))))
    except loader.WorkflowError as error:
        raise SetupError(str(error)) from None


def loadable_workflows(settings: Settings) -> dict[str, Workflow]:
    """Return the workflows that load without an error, by key."""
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
    """Return the keys of all tools, or None if only running the plug-ins would tell."""
    if settings.plugins.folder or settings.plugins.entry_points:
        return None
    built_in = set(load_locale(LANGUAGES[0]).data["skills"]) - {ASK, TASK, "help"}
    served = {f"{name}.{tool}" for name, server in settings.mcp.items() for tool in server.tools}
    return {SEARCH, *built_in, *settings.http, *served}
