from datetime import datetime, time
from zoneinfo import ZoneInfo

from skills.language.locale import load_locale
from skills.language.times.format import spell_rule
from skills.language.times.parse import read_time

BERLIN = ZoneInfo("Europe/Berlin")
# A Wednesday, four days before the clocks go forward.
NOW = datetime(2026, 3, 25, 14, 0, tzinfo=BERLIN)
DEFAULT = time(9)


def at(wall):
    return datetime.fromisoformat(wall).replace(tzinfo=BERLIN)


def read(text, now=NOW):
    return read_time(text, now, DEFAULT)


def shown(reading):
    """The problem, or "26.03. 08:00" with the year unless it is 2026 and the rule if it has one."""
    if reading.problem:
        return reading.problem.value
    first = reading.schedule.first
    year = "" if first.year == NOW.year else first.year
    rule = spell_rule(reading.schedule, load_locale("de"))
    return f"{first:%d.%m.}{year} {first:%H:%M} {rule}".strip()


def table(text):
    """Rows of cells that `|` separates."""
    rows = (line.split("|") for line in text.strip().splitlines() if line.strip())
    return [tuple(cell.strip() for cell in row) for row in rows]
