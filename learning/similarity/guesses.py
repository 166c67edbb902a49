"""Stores each sender's latest guesses and their outcomes, for the calibration."""

import numpy as np

from learning.requests import Request
from learning.similarity.calibration import GuessHistory
from learning.similarity.examples import outdate_calibration
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "guesses",
        moves_with_chat=False,
        personal=OWN,
        merging=(
            "UPDATE guesses SET sender = ?2, number = number + own.last FROM"
            " (SELECT encoder, max(number) AS last FROM guesses WHERE sender = ?2 GROUP BY encoder)"
            " own WHERE sender = ?1 AND guesses.encoder = own.encoder",
        ),
    ),
)

WINDOW = 3000
# Once a single guess hardly matters, the calibration is fitted anew only after every batch.
_ONE_BY_ONE = 100
_BATCH = 20

_OWN = "sender = ?1 AND encoder = ?2"
_SETTLED = f"""{_OWN} AND number <= (
    SELECT iif(last <= {_ONE_BY_ONE}, last, last - last % {_BATCH})
    FROM (SELECT max(number) AS last FROM guesses WHERE {_OWN}))"""


async def settle(writer: Writer, request: Request, meant: str | None) -> None:
    """Record or update the outcome of the request's guess, given the skill that was meant."""
    guess = request.guess
    if guess is None or not request.own_words:
        return
    outcome = guess.outcome(meant)
    revised = await writer.row(
        "UPDATE guesses SET outcome = ? WHERE request = ? RETURNING number", outcome, request.id
    )
    if revised:
        settled = await writer.row(
            f"SELECT 1 FROM guesses WHERE {_SETTLED} AND number = ?3",
            *(request.sender, guess.encoder, revised["number"]),
        )
        if settled:
            await outdate_calibration(writer, request.sender)
        return
    [(number,)] = await writer.rows(
        "INSERT INTO guesses SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?, ?, ?, ?, ?, ?, ?, ?"
        f" FROM guesses WHERE {_OWN} RETURNING number",
        *(request.sender, guess.encoder, request.id),
        *(*guess.evidence.numbers, guess.writes, outcome),
    )
    if number <= _ONE_BY_ONE or number % _BATCH == 0:
        await outdate_calibration(writer, request.sender)
        await writer.execute(
            f"DELETE FROM guesses WHERE {_OWN} AND number <= ?",
            *(request.sender, guess.encoder, number - WINDOW),
        )


async def history(database: Reader, sender: str, encoder: str) -> GuessHistory:
    rows = await database.rows(
        "SELECT margin, score, examples, words, fits_form, writes, outcome"
        f" FROM guesses WHERE {_SETTLED} ORDER BY number",
        *(sender, encoder),
    )
    table = np.array(list(map(tuple, rows)), float).reshape(-1, 7)
    return GuessHistory(table[:, :5], table[:, 5], table[:, 6])


async def forget_all(writer: Writer, sender: str) -> None:
    await writer.execute("DELETE FROM guesses WHERE sender = ?", sender)
    await outdate_calibration(writer, sender)
