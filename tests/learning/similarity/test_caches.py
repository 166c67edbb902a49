"""What is put off, shared and dropped, so that the bot starts soon and stays small."""

import asyncio
import subprocess
import sys

from learning.similarity.model import phrases_of
from skills.language.words import words_of
from tests.support.talk import Talk


def test_starting_does_not_wait_for_scipy_or_the_encoder():
    program = "import sys, bot.serve; print(*{'scipy', 'onnxruntime'} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert not result.stdout.strip()


async def test_the_same_phrases_are_solved_once(tmp_path):
    async with Talk(tmp_path) as talk:
        first = phrases_of(talk.app.services.all_skills, None)
        await talk.restart()
        assert phrases_of(talk.app.services.all_skills, None) is first


async def test_a_sender_is_forgotten_even_while_their_model_is_in_use(tmp_path):
    async with Talk(tmp_path) as talk:
        learner = talk.app.learner
        for sender in ("test:anna", "test:ben"):
            await learner.advise(sender, "Wie hoch fliegen Schwalben?")
        learner.catch_up_soon("test:anna")
        await asyncio.sleep(0)
        learner.forget("test:anna")
        await learner.settled()
        assert list(learner._state.models) == ["test:ben"]
        assert learner._state.features.cache_info().currsize == 0


def test_changing_a_texts_words_does_not_change_them_for_the_next_reader():
    words_of("Milch und Brot").clear()
    assert len(words_of("Milch und Brot")) == 3
