"""Tells whether a message explains the last request or defines a phrase, and finds its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from learning.routing.base_model import TEACHING, BaseStage, Label, Situation, weight_in
from learning.utterances import Correction, Definition, parse_utterance
from skills.core.call import Call
from skills.core.scheduling import aside
from skills.core.slots import Tagged
from skills.language.vocabulary import any_listed, content_words, reads_as_question, word_list
from skills.language.words import words_of

_MAY_TEACH = 0.03
# A long request drowns the few words that make a definition of it.
_MAY_DEFINE = 0.1
_PLAINLY_EXPLAINS, _PLAINLY_DEFINES = 0.5, 0.9
_WORDS_OF_A_DEFINITION = 5
_MEANING = ("meaning", "meant")
_BEHIND_A_PHRASE = regex.compile(r"[,:=]\s*(.+)", regex.DOTALL)
_QUOTED = regex.compile(r"""(?<!\w)["'„“‚‘«»]([^"„“”«»]{1,100}?)["'“”‘’«»](?!\w)""")


@dataclass(frozen=True, slots=True)
class TeachingStage:
    """Runs before a text is split or carried out, since what teaches holds requests."""

    base: BaseStage

    async def read(self, call: Call, situation: Situation) -> Correction | Definition | None:
        text, situation = call.text, replace(situation, may_teach=True)
        if not self.base.labels:
            return None
        objection = parse_utterance(text) if situation.repeated else None
        if isinstance(objection, Correction):
            chances = await self.base.model.classify(text)
            # Where it plainly explains, the tagger finds the request better than the word lists.
            is_faint = chances[Label.EXPLANATION] < _PLAINLY_EXPLAINS
            if is_faint and await self._explains(objection, text, chances, situation):
                return objection
        # Most texts teach nothing, which letters alone tell in a tenth of the time.
        rough = await aside(text, lambda: self.base.model.classify_by_letters(text))
        if sum(rough[label] * weight_in(situation, label) for label in TEACHING) < _MAY_TEACH:
            return None
        readings = await self.base.read(call, situation)
        priors = {reading.label: reading.prior for reading in readings}
        sure = self.base.sure(text, readings)
        # The words tell a definition from an explanation better than the situation does.
        label = max(TEACHING, key=priors.__getitem__) if sure and sure.label in TEACHING else None
        if label in (Label.SHORTCUT, Label.WORD):
            return await self._definition(text, priors)
        may_define = sum(r.chance for r in readings if r.label in TEACHING) >= _MAY_DEFINE
        follows_a_guess = situation.has_request and not situation.was_outright
        if may_define and not (label and (situation.repeated or follows_a_guess)):
            definition = await self._definition(text, priors)
            if definition and self._is_marked(definition, text):
                return definition
        if label is None:
            return None
        meant = (await self.base.model.tag(label, text)).stretch(*_MEANING)
        said = Correction(meant, certain=False)
        return said if await self._explains(said, text, priors, situation) else None

    async def _definition(self, text: str, priors: Mapping[str, float]) -> Definition | None:
        labels = sorted((Label.SHORTCUT, Label.WORD), key=priors.__getitem__, reverse=True)
        for label in labels:
            tagged = await self.base.model.tag(label, text)
            phrase, meaning = _parts(tagged)
            if phrase and meaning:
                break
        else:
            is_short = len(words_of(text)) < _WORDS_OF_A_DEFINITION
            is_request = bool(meaning) and text.startswith(meaning)
            if is_short or is_request or priors[labels[0]] < _PLAINLY_DEFINES:
                return None
        # "Gieß die Blumen, wenn Zeit ist" is a request, unlike "..., wenn ich Zeit sage".
        is_request_first = phrase and meaning and text.find(meaning) < text.find(phrase)
        is_marked = any_listed(words_of(text), "defining") or "=" in text or _QUOTED.search(text)
        if is_request_first and not (is_marked or self.base.names_a_skill(text)):
            return None
        # The verb of "... und du notierst: Blumen gegossen" belongs to the request.
        head = text.partition(f": {meaning}")[0]
        verb = [word for word in words_of(head)[-2:] if self.base.names_a_skill(word.text)]
        if meaning and head != text and verb and verb[0].text not in phrase:
            meaning = f"{verb[0].text}: {meaning}"
        return Definition(phrase, meaning, is_word=labels[0] == Label.WORD)

    def _is_marked(self, definition: Definition, text: str) -> bool:
        """Whether "=", or before a request quotes or a word such as "heißt", set the phrase off."""
        phrase, meaning = definition.phrase, definition.meaning
        if not (phrase and meaning) or self.base.names_a_skill(phrase):
            return False
        between = text.partition(phrase)[2].partition(meaning)[0]
        is_set_off = phrase in _QUOTED.findall(text) or any_listed(words_of(between), "defining")
        return "=" in between or (is_set_off and self.base.names_a_skill(meaning))

    async def _explains(
        self, said: Correction, text: str, priors: Mapping[str, float], situation: Situation
    ) -> bool:
        """Whether the text is an objection and a request, which may replace the last one."""
        asks = reads_as_question(text, words_of(text)) and not self.base.names_a_skill(text)
        if asks or text.strip().startswith(said.meant):
            return False
        if priors[Label.EXPLANATION] >= _PLAINLY_EXPLAINS:
            return True
        # "No need to" is no objection: it changes what the words behind it ask for.
        alone = await self.base.model.classify(said.meant)
        is_same = max(self.base.labels, key=priors.__getitem__) == max(alone, key=alone.__getitem__)
        return is_same and not situation.repeated.isdisjoint(content_words(said.meant))


def _parts(tagged: Tagged) -> tuple[str, str]:
    """A definition's phrase and meaning. Quotes mark a phrase better than the tagger can."""
    text, meaning = tagged.text, tagged.stretch(*_MEANING)
    for quoted in _QUOTED.finditer(text):
        inside = {s.name for s in tagged.slots if s.start < quoted.end() and quoted.start() < s.end}
        if "phrase" in inside or not (inside or tagged.named("phrase")):
            behind = _BEHIND_A_PHRASE.search(text, quoted.end())
            return quoted[1], meaning or (behind[1] if behind else "")
    phrase = tagged.stretch("phrase")
    return _without_frame(
        "".join(tagged.values("phrase")[:1]) if meaning in phrase else phrase
    ), meaning


def _without_frame(phrase: str) -> str:
    """Cut off words such as "ich sag" or "should", which the tagger may have taken along."""
    words, defining = words_of(phrase), word_list("defining")
    runs = [list(run) for cuts, run in groupby(words, lambda w: w.folded in defining) if not cuts]
    if len(runs) == 1 and len(runs[0]) == len(words):
        return phrase
    # The phrase follows "ich sag", and comes before "soll".
    follows = any_listed(words, "defining_openers")
    run = next(iter(runs[::-1] if follows else runs), words)
    run = run[:-1] if len(run) > 1 and any_listed(run[-1:], "lesson_clause") else run
    return phrase[run[0].start : run[-1].end] if run else ""
