"""The skill registry, which looks up skills by key, prefix, rule template or name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from skills.core.skill import Risk, Skill, Wording
from skills.language.templates import SLOT, Template
from skills.language.vocabulary import alike, without_fillers, word_list
from skills.language.words import Word, is_question, phrase_of, words_of

_LONGEST_PREFIX = 60
_MOST_NAMING_WORDS = 12


@dataclass(frozen=True, slots=True)
class ExactMatch:
    """A text that names its skill by a prefix or fits one of its rules."""

    skill: Skill
    form: str
    """The prefix or the rule."""
    rest: str


@dataclass(frozen=True, slots=True)
class _Rule:
    skill: Skill
    form: str
    template: Template
    takes_questions: bool

    def apply(self, text: str, words: Sequence[Word]) -> ExactMatch | None:
        if is_question(text) and not self.takes_questions:
            return None
        rest = self.template.exactly(text, words)
        return None if rest is None else ExactMatch(self.skill, self.form, rest.strip(" \n,:"))


class SkillRegistry:
    """A set of skills, indexed by key, prefix, rule template and name."""

    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        self._skills: dict[str, Skill] = {}
        self._prefixes: dict[str, Skill] = {}
        self._rules: list[_Rule] = []
        self._names: list[tuple[Skill, list[str]]] = []
        for skill in skills:
            self.add(skill)

    def add(self, skill: Skill) -> None:
        if skill.key in self._skills:
            raise ValueError(f"two skills have the key {skill.key}")
        self._skills[skill.key] = skill
        for wording in skill.wordings.values():
            for prefix in (*wording.prefixes, wording.names[0]):
                self._prefixes.setdefault(phrase_of(words_of(prefix)), skill)
            for name in wording.names:
                if words := _folded(words_of(name)):
                    self._names.append((skill, words))
            for form in _rules_of(skill, wording):
                # "Neue Notiz von Anna gelesen?" only happens to start with a skill's name.
                takes_questions = form in wording.rules or skill.risk is Risk.READS
                self._rules.append(_Rule(skill, form, Template.of(form), takes_questions))
        self._rules.sort(key=lambda rule: -len(rule.template.words))

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def __getitem__(self, key: str) -> Skill:
        return self._skills[key]

    def get(self, key: str | None) -> Skill | None:
        return self._skills.get(key) if key else None

    def phrases_of(self, skill: Skill) -> list[str]:
        """Return the skill's descriptions, examples and rules in all its languages."""
        texts = []
        for wording in skill.wordings.values():
            texts += [wording.description, *wording.examples, *_rules_of(skill, wording)]
        # Without its colon, "notiz: …" would claim every sentence about notes.
        return [text for text in dict.fromkeys(texts) if text and not self.by_prefix(text)]

    def by_prefix(self, text: str) -> ExactMatch | None:
        prefix, colon, rest = text.strip().partition(":")
        if not colon or len(prefix) > _LONGEST_PREFIX:
            return None
        phrase = phrase_of(words_of(prefix))
        skill = self._prefixes.get(phrase) if phrase else None
        return ExactMatch(skill, f"{prefix.strip()}:", rest.strip()) if skill else None

    def by_rule(self, text: str) -> ExactMatch | None:
        words = without_fillers(words_of(text))
        said = {word.folded for word in words}
        rules = (
            r for r in self._rules if not r.template.words or r.template.words[0].folded in said
        )
        return next(filter(None, (rule.apply(text, words) for rule in rules)), None)

    def named(self, text: str, *, exactly: bool = False) -> list[Skill]:
        """Return the skills whose names occur in the text.

        With `exactly`, the text must be only the name, with at most an article before it.
        """
        words = _folded(without_fillers(words_of(text)))
        if len(words) > _MOST_NAMING_WORDS or not word_list("negations").isdisjoint(words):
            return []
        words = words[1:] if words and words[0] in word_list("number_words") else words
        found = []
        for skill, name in self._names:
            if all(any(alike(part, word) for word in words) for part in name):
                used = {word for word in words if any(alike(part, word) for part in name)}
                if not exactly or used == set(words):
                    found.append((skill, used))
        # "Notizen löschen" names one skill, even if "löschen" alone names two.
        fullest = [s for s, used in found if not any(used < other for _, other in found)]
        return list({skill.key: skill for skill in fullest}.values())


def _rules_of(skill: Skill, wording: Wording) -> list[str]:
    # One word, such as "löschen", names a skill in a correction but not in any sentence.
    slot = f" {SLOT}" if skill.arguments else ""
    return [*wording.rules, *(name + slot for name in wording.names if " " in name)]


def _folded(words: Iterable[Word]) -> list[str]:
    return [word.folded for word in words]
