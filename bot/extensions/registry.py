"""The registry that collects the operator's skills and refuses duplicate keys and names."""

from collections.abc import Collection

from skills.core.skill import Skill, built_in_wordings
from skills.help import HELP
from skills.language.locale import LANGUAGES, load_locale
from skills.language.words import phrase_of, words_of

# These came after the first release, when an operator may already have used their key or name.
_YIELDING = frozenset({"clock", "lists.edit", "notes.edit", "reminders.edit"})


class ExtensionRegistry:
    """The skills added so far, and the problems. A key or a name belongs to its first user."""

    def __init__(self, built_in: Collection[str]) -> None:
        self.skills: list[Skill] = []
        self.problems: list[str] = []
        self._keys = {key: f"the built-in skill {key}" for key in {*built_in, HELP} - _YIELDING}
        worded = load_locale(LANGUAGES[0]).data["skills"]
        self._names = {
            _folded(name): owner
            for key, owner in self._keys.items()
            if key in worded
            for wording in built_in_wordings(key).values()
            for name in (*wording.prefixes, *wording.names)
        }

    def add(self, origin: str, skill: Skill) -> None:
        # One plug-in may import another's function.
        if any(skill is added for added in self.skills):
            return
        names = [wording.names[0] for wording in skill.wordings.values()]
        if owner := self._keys.get(skill.key):
            self.report(origin, f'left out: the key "{skill.key}" belongs to {owner}')
        elif name := next((name for name in names if _folded(name) in self._names), None):
            owner = self._names[_folded(name)]
            self.report(origin, f'left out: the name "{name}" belongs to {owner}')
        else:
            self._keys[skill.key] = origin
            self._names |= dict.fromkeys(map(_folded, names), origin)
            self.skills.append(skill)

    def report(self, origin: str, cause: str) -> None:
        self.problems.append(f"{origin}: {cause}")


def is_displaced(built_in: Skill, own: Collection[Skill]) -> bool:
    """Whether one of the operator's skills takes this one's place, by its key or its name."""
    names = {_folded(name) for wording in built_in.wordings.values() for name in wording.names}
    return built_in.key in _YIELDING and any(
        one.key == built_in.key or any(_folded(w.names[0]) in names for w in one.wordings.values())
        for one in own
    )


def _folded(name: str) -> str:
    return phrase_of(words_of(name))
