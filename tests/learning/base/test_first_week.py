"""A short form of the first-week benchmark, on messages that the base model is not fitted on."""

import re
from collections import Counter

from benchmarks.corpus import new_app
from benchmarks.first_week import DEVELOPMENT, score
from benchmarks.verdicts import OF_REQUESTS, Verdict, misses, read_cases
from learning.base.sentences import read_sentences

CASES = read_cases(DEVELOPMENT)


async def scored(encoder):
    """The count of each verdict, the number of requests, and the misses."""
    async with new_app(encoder) as app:
        outcomes = await score(app, CASES[::6])
    counts = Counter(outcome.verdict for outcome in outcomes)
    return counts, sum(counts[verdict] for verdict in OF_REQUESTS), misses(outcomes)


async def test_most_requests_are_right_at_once_and_few_writes_are_wrong(encoder):
    counts, requests, missed = await scored(encoder)
    assert counts[Verdict.RIGHT] / requests >= 0.85, missed
    assert counts[Verdict.WRONG_WRITE] / requests <= 0.025, missed
    assert counts[Verdict.WROTE] <= 1, missed


async def test_most_requests_are_right_at_once_without_the_encoder():
    counts, requests, missed = await scored(None)
    assert counts[Verdict.RIGHT] / requests >= 0.83, missed


def test_no_message_is_a_training_sentence():
    def words(text):
        return " ".join(re.findall(r"\w+", text.casefold()))

    fitted_on = {words(sentence.tagged.text) for sentence in read_sentences()} - {""}
    assert [case.text for case in CASES if words(case.text) in fitted_on] == []
