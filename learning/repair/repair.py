"""Repairing one incident: diagnosing it, trying the candidates, and storing the winner."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from learning.repair import incidents, patches, promotion
from learning.repair.candidates import (
    alias_candidates,
    remembered_candidates,
    typed_candidates,
    written_candidates,
)
from learning.repair.changes import AddAlias, PatchChange, fits
from learning.repair.context import RepairContext, version_of
from learning.repair.diagnosis import Diagnosis, diagnose
from learning.repair.gate import Gate
from learning.repair.incidents import Incident
from learning.repair.patches import REFUSED, Patch, PatchState, Retirement
from learning.repair.regression_cases import case_for_passage
from learning.repair.reports import Candidate, GateResult, RepairResult, Report, Trial, summary_of
from skills.core.storage import Writer
from skills.language.words import words_of

FEWEST_CANDIDATES = 3
MOST_CANDIDATES = 12


async def repair(context: RepairContext, incident: Incident) -> Report:
    """Returns the report. Nothing is stored before the end, so after a crash it begins again."""
    diagnosis = await diagnose(
        context.environment, await context.live(incident.run.trace.workflow), incident
    )
    if isinstance(diagnosis, RepairResult):
        async with context.database.transaction() as writer:
            await incidents.settle(writer, incident, Report(ending=diagnosis))
        return Report(ending=diagnosis)
    trials = _CandidateTrials(context, diagnosis)
    await trials.run()
    report = trials.report()
    async with context.database.transaction() as writer:
        if await incidents.settle(writer, incident, report):
            await trials.store(writer, incident)
    return report


async def gate_for(context: RepairContext, diagnosis: Diagnosis) -> Gate:
    """The gate that tests candidates for this failure."""
    workflow, case, language = diagnosis.workflow, diagnosis.case, context.environment.language
    # The places that the question could be mistaken for become cases, however large the folder.
    found = (finding for step in diagnosis.failed.trace.steps for finding in step.findings)
    near = [*(m.passage for finding in found for m in finding.matches), *diagnosis.truth.rivals]
    cases = (await context.regression_cases(workflow.key)).beside(
        case,
        (case_for_passage(passage, workflow.within, language) for passage in near if case.claimed),
    )
    return Gate(
        context.environment,
        context.limits,
        workflow,
        cases,
        failure=(case, diagnosis.failed),
        needs_model=diagnosis.needs_model,
    )


@dataclass(slots=True)
class _CandidateTrials:
    """Tries the candidates for one diagnosis at the gate, and stores the results."""

    context: RepairContext
    diagnosis: Diagnosis
    candidates: list[Candidate] = field(default_factory=list)

    async def run(self) -> None:
        workflow = self.diagnosis.workflow
        refused = await patches.in_states(self.context.database, workflow.key, REFUSED)
        gate = await gate_for(self.context, self.diagnosis)
        async for change, origin in self._proposals():
            is_new = all(change != earlier.change for earlier in self.candidates)
            if is_new and fits(change, workflow) and not self._is_decided():
                is_refused = promotion.was_refused(change, refused)
                trial = Trial(GateResult.REFUSED_BEFORE) if is_refused else await gate.trial(change)
                learned_from = (origin.workflow, origin.number or 0) if origin else None
                self.candidates.append(Candidate(change, trial, learned_from))

    def _is_decided(self) -> bool:
        """Whether enough candidates were tried. Three are, if a remembered patch is leading."""
        winner = promotion.winner_of(self.candidates)
        most = FEWEST_CANDIDATES if winner and winner.learned_from else MOST_CANDIDATES
        return len(self.candidates) >= most

    async def _proposals(self) -> AsyncIterator[tuple[PatchChange, Patch | None]]:
        """Each change to try, with the remembered patch that it comes from, if any."""
        context, diagnosis = self.context, self.diagnosis
        waiting = await patches.in_states(
            context.database, diagnosis.workflow.key, [PatchState.WAITING]
        )
        for patch in filter(self._may_help, waiting):
            yield patch.change, None
        for change, origin in remembered_candidates(
            await patches.proven(context.database), diagnosis
        ).items():
            yield change, origin
        is_known_to_work = promotion.winner_of(self.candidates) is not None
        claims = (await context.regression_cases(diagnosis.workflow.key)).claims
        aliases = await alias_candidates(context.environment, diagnosis, claims)
        for change in aliases:
            yield change, None
        for change in typed_candidates(diagnosis):
            # These cannot supply a missing word, so beside an alias they only fill the minimum.
            if not aliases or len(self.candidates) < FEWEST_CANDIDATES:
                yield change, None
        # The model words a rule anew each time, and each wording would ask an admin again.
        if not is_known_to_work or len(self.candidates) < FEWEST_CANDIDATES:
            for change in await written_candidates(context.environment, diagnosis):
                yield change, None

    def _may_help(self, patch: Patch) -> bool:
        if isinstance(patch.change, AddAlias):
            case = self.diagnosis.case
            return case.claimed and bool(patch.change.alias.among(words_of(case.question)))
        return patch.change.node == self.diagnosis.node

    def report(self) -> Report:
        winner = promotion.winner_of(self.candidates)
        doubts = [c.trial.why for c in self.candidates if c.trial.ruling is GateResult.INCONCLUSIVE]
        unsolved = RepairResult.INCONCLUSIVE if doubts else RepairResult.NO_SURVIVOR
        return Report(
            ending=RepairResult.PATCHED if winner else unsolved,
            why="" if winner else next(iter(doubts), ""),
            root=self.diagnosis.node,
            before=summary_of(self.diagnosis.failed),
            candidates=tuple(self.candidates),
            winner=winner.change if winner else None,
        )

    async def store(self, writer: Writer, incident: Incident) -> None:
        key, winner = self.diagnosis.workflow.key, promotion.winner_of(self.candidates)
        # Read anew: an admin may have decided meanwhile.
        refused = await patches.in_states(writer, key, REFUSED)
        waiting = await patches.in_states(writer, key, [PatchState.WAITING])
        for candidate in self.candidates:
            old = await patches.stored(writer, key, candidate.change)
            new = self._patch(candidate, incident, old)
            if old and old.state in (*REFUSED, PatchState.LIVE):
                continue
            if candidate is winner:
                await self._promote(writer, new, winner, old, refused, waiting)
            elif old is None or old.state is PatchState.LOST:
                await patches.save(writer, new)
            elif old.state is PatchState.WAITING and candidate.trial.ruling is GateResult.PASSED:
                await patches.save(
                    writer, replace(old, state=PatchState.RETIRED, why=Retirement.OUTDONE)
                )

    async def _promote(
        self,
        writer: Writer,
        patch: Patch,
        winner: Candidate,
        old: Patch | None,
        refused: Sequence[Patch],
        waiting: Sequence[Patch],
    ) -> None:
        wait = promotion.why_wait(
            self.context.policy, winner, self.diagnosis, refused, waiting, self.context.answered
        )
        state = PatchState.WAITING if wait else PatchState.LIVE
        is_news = old is None or old.state is not state
        await patches.save(writer, replace(patch, state=state, why=wait or ""), is_news=is_news)

    def _patch(self, candidate: Candidate, incident: Incident, old: Patch | None) -> Patch:
        key = self.diagnosis.workflow.key
        return Patch(
            workflow=key,
            change=candidate.change,
            signature=self.diagnosis.signature,
            state=PatchState.LOST,
            why=candidate.trial.ruling,
            evidence=candidate.trial.evidence,
            incident=incident.id,
            number=old.number if old else None,
            was_live=bool(old and old.was_live),
            checked_workflow=version_of(self.context.workflows[key]),
            checked_folder=self.context.folder_version,
        )
