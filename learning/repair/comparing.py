"""What a patch does to the cases, each held against its run without the patch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from learning.repair.cases import Case
from learning.repair.judging import Lapse, Outcome
from skills.knowledge.findings import Outcome as Found
from skills.knowledge.verdict import Failure


@dataclass(frozen=True, slots=True)
class Pair:
    case: Case
    before: Outcome
    after: Outcome

    @property
    def is_protected(self) -> bool:
        return self.before.fault is None

    @property
    def is_fixed(self) -> bool:
        if self.before.fault is Failure.MISSED_HAND_OFF and not self.after.handed_off:
            return False
        return self.before.fault is not None and self.after.fault is None

    @property
    def is_broken(self) -> bool:
        before, after = self.before, self.after
        if not self.is_protected:
            return self.contradicts and self.case.vouched
        if self._is_passed_on_as_before:
            return False
        left_alone = not (after.handed_off or after.told or after.waits)
        return bool(
            after.fault
            or (before.told and (after.told != before.told or after.places > before.places))
            or (left_alone and (before.handed_off or before.waits))
        )

    @property
    def contradicts(self) -> bool:
        """It now answers from another place than the one that was meant."""
        return self.after.fault is Lapse.OTHER_SOURCE and self.before.fault is not self.after.fault

    @property
    def is_newly_answered(self) -> bool:
        """Nobody has said what its answer is."""
        return self.case.wanted is None and bool(self.after.told) and not self.before.told

    @property
    def alters_deeds(self) -> bool:
        """A run that now gets its answer may do what the workflow does after one."""
        if self.is_protected and not self.is_newly_answered:
            return self.before.deeds != self.after.deeds
        return bool(Counter(self.before.deeds) - Counter(self.after.deeds))

    @property
    def loses_wording(self) -> bool:
        """The sender is served as well as before, but the guard had to step in."""
        is_stopped = self._is_passed_on_as_before and self.after.fault is not None
        return self.is_protected and (is_stopped or (self.before.worded and not self.after.worded))

    @property
    def _is_passed_on_as_before(self) -> bool:
        return all(one.handed_off and not one.told for one in (self.before, self.after))


def more_hand_offs(pairs: Sequence[Pair]) -> int:
    """Of the needless ones: where there is an answer, or a question would have led to one."""
    answerable = (pair for pair in pairs if pair.case.wanted or pair.before.waits)
    return sum(_is_needless(pair.after) - _is_needless(pair.before) for pair in answerable)


def _is_needless(outcome: Outcome) -> bool:
    finding = outcome.trace.finding
    return outcome.handed_off and not (finding and finding.outcome is Found.CONFLICT)
