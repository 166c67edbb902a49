"""The clock skill, which tells the time, the date and the calendar week."""

from datetime import time

from skills.core.call import Call
from skills.core.skill import Proposal, Result, Risk, Skill, built_in_wordings
from skills.language.times.format import spell, spell_day
from skills.language.times.parse import read_time

CLOCK = "clock"


def clock_skill() -> Skill:
    return Skill(
        key=CLOCK,
        wordings=built_in_wordings(CLOCK),
        risk=Risk.READS,
        run=_run,
        proposers={CLOCK: _propose},
    )


async def _propose(_: Call) -> Proposal:
    return Proposal()


async def _run(call: Call) -> Result:
    named = read_time((await call.tagged(CLOCK)).stretch("time"), call.now, time.max).schedule
    moment = named.first if named and named.first.date() != call.now.date() else call.now
    key, spelled = ("now", spell) if moment == call.now else ("day", spell_day)
    when, week = spelled(moment, call.language), moment.isocalendar().week
    return Result(call.language.say(f"clock.{key}", when=when, week=week))
