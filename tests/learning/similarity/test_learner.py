"""The learner behind the real assistant, with the real encoder."""

import contextlib
import random
import sqlite3

import pytest

from bot.app import open_app
from bot.cli.eval_replay import SimulatedSender, replay, skills_for
from bot.people.access import Access
from bot.storage.database import DATABASE_FILE
from bot.storage.migrate import migrate, migrations
from learning.similarity import learner as learner_module
from learning.similarity.learner import Learner
from skills.core.registry import SkillRegistry
from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.reply import Text
from tests.learning.similarity.sentences import TOPICS, labelled
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk, config_for

SKILLS = skills_for(TOPICS)
PROBES = [text for text, _ in labelled(6, seed=9)]


@contextlib.asynccontextmanager
async def running(folder, encoder, **learning):
    config, access = config_for(folder, learning=learning), Access([], ["*"])
    async with open_app(config, access, SKILLS, built_in=False) as app:
        if encoder:
            await app.learner.use(encoder)
        yield app


async def play(app, rows, name="anna"):
    return [attempt async for attempt in replay(SimulatedSender(app, SKILLS, name), rows, 1, 0)]


async def teach(app, rows, name="anna"):
    sender = SimulatedSender(app, SKILLS, name)
    for text, label in rows:
        await sender.say(f"/lerne {text}")
        await sender.correct(label)
    return sender


async def scores(learner, name="anna"):
    opinions = [(await learner.advise(name, text)).prediction for text in PROBES]
    return [score for prediction in opinions for score in prediction.scores.values()]


async def test_it_comes_to_handle_most_messages_alone(tmp_path, encoder):
    rows = labelled(150)
    async with running(tmp_path, encoder) as app:
        attempts = await play(app, rows)
    late = [(a.predicted, label) for a, (_, label) in zip(attempts, rows, strict=True) if a.acted]
    assert not attempts[0].acted
    assert sum(attempt.acted for attempt in attempts[100:]) >= 45
    assert sum(predicted != label for predicted, label in late) <= 0.05 * len(late)


async def test_with_shuffled_labels_it_almost_never_acts(tmp_path, encoder):
    dice = random.Random(0)
    rows = [(text, dice.choice(list(TOPICS))) for text, _ in labelled(250)]
    async with running(tmp_path, encoder) as app:
        assert sum(attempt.acted for attempt in await play(app, rows)) <= 5


async def test_a_taught_phrasing_wins_over_any_number_of_similar_ones(tmp_path, encoder):
    text = "prüf die Heizung im Wohnmobil"
    async with running(tmp_path, encoder) as app:
        await play(app, [row for row in labelled(480) if row[1] == "heating"] + labelled(40))
        sender = SimulatedSender(app, SKILLS, "anna")
        assert (await sender.ask(text)).skill == "heating"
        await sender.correct("car")
        taught = await sender.ask(text)
        assert (taught.via, taught.skill) == ("learned", "car")
        assert (await sender.ask(f"{text} gleich")).skill != "heating"


async def test_after_forgetting_the_scores_are_those_of_the_rest(tmp_path, encoder):
    rows, forgotten = labelled(60), (60, 58, 31, 1)
    async with running(tmp_path / "forgets", encoder) as app:
        sender = await teach(app, rows)
        before = await scores(app.learner)
        for number in forgotten:
            assert "Vergessen" in (await sender.say(f"vergiss {number}")).text.plain
            await app.learner.settled()
        after = await scores(app.learner)
    async with running(tmp_path / "never knew", encoder) as app:
        await teach(app, [row for number, row in enumerate(rows, 1) if number not in forgotten])
        assert after == pytest.approx(await scores(app.learner), abs=1e-4)
    assert after != pytest.approx(before, abs=1e-2)


async def test_the_calibration_keeps_no_text_and_goes_with_everything(tmp_path, encoder):
    async with running(tmp_path, encoder) as app:
        await play(app, labelled(30))
        rows = await app.database.rows("SELECT * FROM guesses")
        texts = {key for row in rows for key, value in dict(row).items() if isinstance(value, str)}
        assert texts == {"sender", "encoder", "request"}
        sender = SimulatedSender(app, SKILLS, "anna")
        await sender.say("vergiss alles")
        await sender.say("ja")
        assert await app.database.rows("SELECT 1 FROM guesses UNION SELECT 1 FROM examples") == []
        assert not any(await scores(app.learner))


async def test_a_restart_changes_no_decision(tmp_path, encoder):
    rows = labelled(160)
    async with running(tmp_path / "steady", encoder) as app:
        steady = await play(app, rows)
    restarted = []
    for start in range(0, len(rows), 13):
        async with running(tmp_path / "restarting", encoder) as app:
            restarted += await play(app, rows[start : start + 13])
    assert restarted == steady
    assert {attempt.acted for attempt in steady} == {False, True}


async def test_one_senders_examples_never_move_anothers(tmp_path, encoder, monkeypatch):
    # So small that each sender pushes the other out of the cache.
    monkeypatch.setattr(learner_module, "CACHE_BYTES", 1)
    rows = labelled(50)
    async with running(tmp_path / "alone", encoder) as app:
        alone, own_scores = await play(app, rows), await scores(app.learner)
    async with running(tmp_path / "together", encoder) as app:
        together = []
        for text, label in rows:
            await play(app, [(text, "car" if label != "car" else "bins")], "ben")
            together += await play(app, [(text, label)])
        assert together == alone
        assert await scores(app.learner) == pytest.approx(own_scores, abs=1e-4)


async def test_changing_the_encoder_loses_nothing(tmp_path, encoder):
    async with running(tmp_path / "all along", encoder) as app:
        await teach(app, labelled(30))
        expected = await scores(app.learner)
    async with running(tmp_path / "later", None) as app:
        await teach(app, labelled(30))
        by_letters = await scores(app.learner)
        await app.learner.use(encoder)
        assert await scores(app.learner) == pytest.approx(expected, abs=1e-4)
    async with running(tmp_path / "later", None) as app:
        assert await scores(app.learner) == pytest.approx(by_letters, abs=1e-4)
    assert by_letters != pytest.approx(expected, abs=1e-2)


async def test_beyond_the_limit_the_oldest_examples_go(tmp_path, monkeypatch):
    monkeypatch.setattr(learner_module, "MOST_EXAMPLES", 20)
    monkeypatch.setattr(learner_module, "_DROPPED_AT_ONCE", 8)
    async with running(tmp_path, None) as app:
        held = []
        for row in labelled(30):
            await teach(app, [row])
            held.append((await app.learner.advise("anna", "Rasen")).prediction.examples)
        assert held == [*range(1, 21), *range(13, 21), 13, 14]
        rebuilt = Learner(app.database, SkillRegistry(SKILLS))
        assert await scores(app.learner) == pytest.approx(await scores(rebuilt), abs=1e-4)


async def test_with_no_budget_only_patterns_act(tmp_path, encoder):
    rows = labelled(60)
    async with running(tmp_path, encoder, error_budget=0) as app:
        attempts = await play(app, [*rows, rows[0]])
    assert [attempt.acted for attempt in attempts] == [False] * 60 + [True]


async def test_the_operator_can_switch_weak_examples_off(tmp_path):
    text = "Erklär mir dein ganzes Repertoire an Kunststücken"
    async with ScriptedLlm() as llm:
        llm.default = {"skill": "help", "confidence": 0.9}
        settings = {"llm": {"base_url": llm.base_url, "model": "m"}}
        async with Talk(tmp_path, **settings) as talk:
            assert [(await talk.say(text)).via for _ in range(2)] == ["llm", "similar"]
        async with Talk(tmp_path, learning={"weak_examples": False}, **settings) as talk:
            assert [(await talk.say(text)).via for _ in range(2)] == ["llm", "llm"]
            assert "Betreiber" in (await talk.say("/beispiele an")).text.plain


async def test_the_models_bill_falls_by_itself(tmp_path, encoder):
    async with ScriptedLlm() as llm:
        settings = {"llm": {"base_url": llm.base_url, "model": "m"}}
        async with Talk(tmp_path, SKILLS, encoder, **settings) as talk:
            calls = []
            for text, label in labelled(150):
                llm.default = {"skill": label, "confidence": 0.9}
                calls.append((await talk.say(text)).llm_calls)
            assert await talk.column("SELECT id FROM lessons") == []
    assert sum(calls[:10]) >= 8
    assert sum(calls[-50:]) <= 5


def own_skill(risk, *examples):
    """An operator's skill, of which the base model knows nothing."""

    async def write(writer):
        pass

    async def run(call):
        return Result(Text.of("Gemacht"), None if risk is Risk.READS else write)

    wordings = {"de": Wording(names=("Eigenes",), examples=examples)}
    return Skill(key="own", wordings=wordings, risk=risk, run=run)


async def test_objections_make_the_local_recogniser_ask(tmp_path):
    things = ["Apfel", "Birne", "Kirsche", "Pflaume", "Quitte", "Traube", "Zitrone", "Melone"]
    async with Talk(tmp_path, [own_skill(Risk.WRITES, "… bewässern")]) as talk:
        statuses = []
        for thing in things:
            statuses.append((await talk.say(f"{thing} bewässern")).status)
            await talk.say("rückgängig" if statuses[-1] == "done" else "abbrechen")
    assert (statuses[0], statuses[-1]) == ("done", "asked")


async def test_the_encoder_brings_the_right_choice_on_the_first_day(tmp_path, encoder):
    skills = [own_skill(Risk.READS, "Erzähl einen Witz", "Bring mich zum Lachen")]
    text = "Kennst du einen guten Scherz?"
    async with Talk(tmp_path / "letters", skills) as talk:
        response = await talk.say(text)
        assert (response.skill, list(response.choices)) == (None, [])
    async with Talk(tmp_path / "meaning", skills, encoder=encoder) as talk:
        response = await talk.say(text)
        assert (response.skill or next(iter(response.choices), None)) == "own"


async def test_lessons_from_the_first_format_become_examples(tmp_path):
    migrate(tmp_path / DATABASE_FILE, migrations()[:1])
    with contextlib.closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as old, old:
        old.execute(
            "INSERT INTO requests VALUES ('r', 'test:anna', 'test:anna', 0, NULL, ?)",
            ['{"args": {"query": "Kaiser"}}'],
        )
        old.execute(
            "INSERT INTO lessons VALUES (1, 'test:anna', 'test:anna', 'r', 'Und Kaiser?',"
            " 'und <name>', 'und <name>', 'und kaiser', 'Kaiser', '[1]', 'notes.search',"
            " NULL, 3, 1, NULL, 0)"
        )
    async with Talk(tmp_path) as talk:
        assert (await talk.say("Und Kaiser?")).via == "learned"
        assert (await talk.say("Und Özdemir?")).args == {"query": "Özdemir"}
