from datetime import date

import pytest

from skills.language.times.date_ranges import date_ranges


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("01.07.–31.08.", "2026-07-01 2026-08-31"),
        ("Hauptsaison (1.7.-31.8)", "2026-07-01 2026-08-31"),
        ("Nov.–März", "2025-11-01 2026-03-31"),
        ("Mai-September", "2026-05-01 2026-09-30"),
        ("vom 3. bis 10. Juli", "2026-07-03 2026-07-10"),
        ("20.12. bis 06.01.2027", "2026-12-20 2027-01-06"),
        ("24./25.12.", "2026-12-24 2026-12-24 2026-12-25 2026-12-25"),
        ("Karfreitag bis Ostermontag", "2026-04-03 2026-04-06"),
        ("im Februar", "2027-02-01 2027-02-28"),
        ("01.03.2025", ""),
        ("8.10 - 12.10 Uhr", ""),
        ("Jan berät Sie", ""),
        ("May I pay by card?", ""),
        ("99.99.9999, 0. Mai 0000 1.1.", "2027-01-01 2027-01-01"),
    ],
)
def test_the_next_occurrence(text, days):
    found = (one.around(date(2026, 3, 25)) or () for one in date_ranges(text))
    assert " ".join(str(day) for span in found for day in span) == days
