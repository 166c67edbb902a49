"""The cases that a patch must not break: past runs, claims, and questions made from the folder."""

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from learning.repair import incidents
from learning.repair.cases import Case, from_history, place_of
from learning.repair.replay import ReplayEnvironment
from skills.core.storage import Reader
from skills.knowledge.aliases import Alias
from skills.knowledge.search.items import item_of, name_of, question_of
from skills.knowledge.search.query import query_of
from skills.knowledge.search.segments import sentences_of
from skills.knowledge.search.terms import Aspect, shows, stems_of
from skills.knowledge.types import Passage
from skills.language.locale import Locale
from skills.language.words import words_of
from skills.workflows import traces
from skills.workflows.graph import Workflow

MOST_FROM_HISTORY = 400
MOST_GENERATED = 100
MOST_CLAIMS = 200
MOST_WITH_MODEL = 8

_MOST_AMBIGUOUS = 8


@dataclass(frozen=True, slots=True)
class RegressionCases:
    """One workflow's cases, by where they come from."""

    history: Sequence[Case]
    generated: Sequence[Case]
    claims: Sequence[Case]

    def beside(self, incident: Case | None, near: Iterable[Case] = ()) -> list[Case]:
        """All the cases and those in `near`, without the incident's own.

        Past runs of a disputed question are left out too, since their answer needs no protecting.
        """
        disputed = stems_of(incident.question) if incident and incident.claimed else None
        history = (case for case in self.history if stems_of(case.question) != disputed)
        generated = {case.question: case for case in (*near, *self.generated)}
        everything = (*history, *generated.values(), *self.claims)
        return [case for case in everything if not (incident and _repeats(case, incident))]


def _repeats(case: Case, incident: Case) -> bool:
    """Whether the case is the incident itself. A different claim about the same run is not."""
    if not (case.run and incident.run and case.run.id == incident.run.id):
        return False
    return not case.claimed or (case.wanted, case.vouched) == (incident.wanted, incident.vouched)


def sample_for_model(cases: Sequence[Case]) -> list[Case]:
    """The few cases to replay with the model: half from history, and one without an answer."""
    history = [case for case in cases if case.run and not case.claimed][: MOST_WITH_MODEL // 2]
    generated = [case for case in cases if case.run is None]
    unanswerable = [case for case in generated if not case.wanted][:1]
    answerable = (case for case in generated if case.wanted)
    return [*history, *unanswerable, *answerable][:MOST_WITH_MODEL]


async def gather_cases(
    database: Reader,
    environment: ReplayEnvironment,
    workflow: Workflow,
    is_blocked: Callable[[str], bool],
) -> RegressionCases:
    """The workflow's cases, except those whose place is gone or whose sender is blocked."""
    claims = [one.case for one in await incidents.with_claims(database, workflow.key, MOST_CLAIMS)]
    claimed = {case.run.id for case in claims if case.run and not case.run.trace.replies}
    runs = await traces.newest(database, workflow.key, MOST_FROM_HISTORY)
    history = [from_history(run) for run in runs if run.id not in claimed]
    passages = await environment.passages(workflow.within)
    places = await asyncio.to_thread(lambda: {None, *map(place_of, passages)})

    def still_counts(case: Case) -> bool:
        return case.wanted in places and not (case.run and is_blocked(case.run.sender))

    generated = await asyncio.to_thread(_generated, passages, workflow, environment.language)
    return RegressionCases(
        [*filter(still_counts, history)], generated, [*filter(still_counts, claims)]
    )


def case_for_passage(passage: Passage, within: str, language: Locale) -> Case:
    """A generated case that asks for this passage."""
    if not passage.cells:
        question = question_of(passage) or next(iter(sentences_of(passage.text)), "")
    elif shows(Aspect.PRICE, passage.text):
        question = language.say("repair.price_of", item=item_of(passage).label).plain
    else:
        question = item_of(passage).label
    return Case(question=question, within=within, wanted=place_of(passage))


def cases_with_words(
    alias: Alias, passages: Iterable[Passage], within: str, language: Locale
) -> list[Case]:
    """Generated cases that ask for each passage that holds the alias's words, in those words."""
    cases = []
    for passage in passages:
        if alias.among(words_of(f"{passage.title} {passage.text}")):
            usual = case_for_passage(passage, within, language)
            name = name_of(passage)
            named = [f"{alias.words} {name}"] * (bool(name) and not alias.among(words_of(name)))
            sentences = () if passage.cells else sentences_of(passage.text)
            # An alias answers only what reads as a question.
            questions = {
                f"{text.rstrip('.!?')}?": None for text in (usual.question, *named, *sentences)
            }
            cases += [replace(usual, question=q) for q in questions if alias.among(words_of(q))]
    return cases


def _generated(passages: Sequence[Passage], workflow: Workflow, language: Locale) -> list[Case]:
    if not workflow.may_search:
        return []
    within = workflow.within
    unknown = language.say("repair.unknown_items").plain.split(", ")
    absent = (language.say("repair.price_of", item=item).plain for item in unknown)
    # Sorting by hash gives the same sample each time, from all over the folder.
    passages = sorted(passages, key=lambda p: zlib.crc32(p.text.encode()))
    sample = passages[: MOST_GENERATED - len(unknown) - _MOST_AMBIGUOUS]
    return [
        *(case_for_passage(passage, within, language) for passage in sample),
        *islice(_ambiguous(sample, within, language), _MOST_AMBIGUOUS),
        *(Case(question=question, within=within, wanted=None) for question in absent),
    ]


def _ambiguous(passages: Iterable[Passage], within: str, language: Locale) -> Iterator[Case]:
    """Cases that ask by a word that several rows' names share, so that the bot has to ask back."""
    rows_by_word: defaultdict[str, list[Passage]] = defaultdict(list)
    for row in (one for one in passages if one.cells and shows(Aspect.PRICE, one.text)):
        for term in query_of(item_of(row).name).terms:
            rows_by_word[term.word.text] += [row] * (term.is_noun and not term.is_qualifier)
    for word, rows in rows_by_word.items():
        if len(rows) > 1:
            question = language.say("repair.price_of", item=word).plain
            yield Case(question=question, within=within, wanted=place_of(rows[0]))
