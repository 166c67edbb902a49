import asyncio
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from skills.knowledge.folder import Folder
from skills.knowledge.types import SearchOutcome

QUESTION = "Was kostet ein Ölwechsel?"
PRICES = "Leistung;Preis\nÖlwechsel;89 €\nWäsche;12 €\n"


class Recorder:
    name = "recorder"

    def __init__(self):
        self.texts = []
        self.may_index = threading.Event()
        self.may_index.set()

    def encode(self, text):
        if text != QUESTION:
            self.may_index.wait()
            self.texts.append(text)
        return np.full(4, 0.5, np.float16)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "files/public").mkdir(parents=True)
    write(tmp_path / "files/public/preise.csv", PRICES)
    return tmp_path / "files"


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache.db"


def write(path, text):
    path.write_text(text, encoding="utf-8")


async def answer(folder, **options):
    return " ".join(match.excerpt for match in (await folder.look_up(QUESTION, **options)).matches)


async def test_only_what_changed_is_indexed_and_encoded_again(root, cache):
    write(root / "info.md", "Wir sind im Hof.")
    encoder = Recorder()
    async with Folder(root, cache) as folder:
        await folder.use(encoder)
        await folder.settled()
        encoder.texts.clear()
        write(root / "public/preise.csv", PRICES.replace("89", "99") + "Politur;49 €\n")
        assert await folder.refresh() == ["public/preise.csv"]
        await folder.settled()
        assert "99 €" in await answer(folder)
    async with Folder(root, cache) as folder:
        await folder.use(encoder)
        await folder.settled()
        assert encoder.texts == ["Politur"]


async def test_a_question_notices_a_removed_file(root, cache):
    async with Folder(root, cache) as folder, asyncio.timeout(30):
        assert await answer(folder)
        (root / "public/preise.csv").unlink()
        while finding := await answer(folder):
            assert "89 €" in finding


async def test_a_question_does_not_wait_for_vectors(root, cache):
    encoder = Recorder()
    encoder.may_index.clear()
    async with Folder(root, cache) as folder:
        try:
            await folder.use(encoder)
            assert "89 €" in await answer(folder)
        finally:
            encoder.may_index.set()


async def test_faulty_files_are_reported_once_and_the_rest_serves(root, cache, caplog):
    for name in ("a.pdf", ".hidden.pdf", "~$lock.xlsx"):
        write(root / name, "x")
    async with Folder(root, cache) as folder:
        await folder.settled()
        assert [problem.split(";")[0] for problem in folder.problems] == [
            "a.pdf: is damaged, or is no .pdf file"
        ]
        assert "89 €" in await answer(folder)
        (root / "a.pdf").unlink()
        await folder.refresh()
        assert not folder.problems
    assert caplog.text.count("a.pdf") == 1


async def test_a_missing_folder_is_a_problem(tmp_path, cache):
    async with Folder(tmp_path / "none", cache) as folder:
        assert (await folder.look_up(QUESTION)).outcome is SearchOutcome.NOTHING
        assert "none: the folder cannot be read" in folder.problems[0]


async def test_nothing_outside_the_subfolder_shows_or_counts(root, cache, tmp_path):
    async with Folder(root, cache) as folder:
        alone = await folder.look_up(QUESTION, within="public")
        (root / "public2").mkdir()
        for path in (root / "public2/intern.csv", tmp_path / "outside.csv"):
            write(path, PRICES.replace("89", "31"))
            (root / "public" / path.name).symlink_to(path)
        (root / "public/more").symlink_to(root / "public2")
        await folder.refresh()
        assert await folder.look_up(QUESTION, within="public/") == alone
        assert (await folder.look_up(QUESTION)).outcome is SearchOutcome.CONFLICT
        for within in ("..", "/", "public/..", "public/more"):
            assert not await answer(folder, within=within)


@pytest.mark.parametrize("harm", ["PRAGMA user_version = 7", "DROP TABLE passages", None])
async def test_a_useless_cache_is_made_anew(root, cache, harm):
    async with Folder(root, cache) as folder:
        await folder.settled()
    if harm:
        with closing(sqlite3.connect(cache)) as db:
            db.execute(harm)
    else:
        write(cache, "no database" * 100)
    async with Folder(root, cache) as folder:
        assert "89 €" in await answer(folder)


async def test_one_row_is_found_among_many(root, cache):
    write(
        root / "teile.csv",
        "Artikel;Preis\n" + "".join(f"Dichtung {n};{n},50 €\n" for n in range(300)),
    )
    async with Folder(root, cache) as folder:
        finding = await folder.look_up("Was kostet die Dichtung 217?")
        assert finding.sure
        assert [match.label for match in finding.matches] == ["Dichtung 217"]
        assert len((await folder.look_up("Dichtung")).matches) == 6
