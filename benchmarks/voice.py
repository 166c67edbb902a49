"""Measures voice messages with real Whisper: word errors, first-week messages, and added time.

`messages` needs espeak-ng, whose speech is synthetic and far harder to hear than a person's.
"""

import argparse
import asyncio
import io
import os
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.corpus import default_encoder, new_app
from benchmarks.first_week import DEVELOPMENT, outcome, set_up
from benchmarks.verdicts import NOW, OF_NONE, OF_REQUESTS, Case, Outcome, Reply, read_cases
from bot.app import App
from bot.speech import worker
from bot.speech.local import LocalWhisper
from skills.core.message import Attachment, FileReference, Message
from skills.language.words import words_of
from tests.support.espeak import RATE, opus, spoken
from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving
from tests.support.whisper import whisper_model

VOICES = {"de": "de", "en": "en-us"}
OWN_WORDS = ("Quark", "Kaiser", "Einkaufsliste", "Hafermilch")
FIVE_SECONDS = "Please add milk, butter and some bread to the shopping list, my friend."
ROUNDS = 9


class Ears(LocalWhisper):
    """The real transcriber, which can be denied the sender's words. It hears nothing twice."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.biased = True
        self._heard: dict[tuple[object, ...], str] = {}

    async def transcribe(
        self, audio: bytes, media_type: str, language: str, words: Sequence[str]
    ) -> str:
        job = audio, media_type, language, tuple(words if self.biased else ())
        if job not in self._heard:
            self._heard[job] = await super().transcribe(*job)
        return self._heard[job]


def word_errors(pairs: Sequence[tuple[str, str]]) -> str:
    """For pairs of what was said and what was heard. Case and punctuation do not count."""
    words = [[[word.folded for word in words_of(text)] for text in pair] for pair in pairs]
    wrong = sum(Levenshtein.distance(said, heard) for said, heard in words)
    total = sum(len(said) for said, _ in words)
    return f"{wrong / total:.1%} ({wrong} of {total} words)"


async def recordings(model: str, folder: Path) -> None:
    rows = (folder / "transcripts.tsv").read_text(encoding="utf-8").splitlines()
    async with aclosing(Ears(model)) as ears:
        pairs = [
            (said, await ears.transcribe((folder / file).read_bytes(), "", "de", ()))
            for file, said in (row.split("\t") for row in rows)
        ]
        print(f"word error rate: {word_errors(pairs)}")
        noise = np.random.default_rng(0).normal(size=5 * RATE)
        hum = np.sin(np.arange(5 * RATE) * 2 * np.pi * 100 / RATE)
        clips = [level * sound for sound in (noise, hum) for level in (0, 0.001, 0.01, 0.1, 0.3)]
        heard = [await ears.transcribe(opus(clip), "", "de", OWN_WORDS) for clip in clips]
        print(f"silence, noise and hum with own words: {sum(map(bool, heard))} of 10 gave a word")


async def by_voice(app: App, case: Case, audio: bytes) -> tuple[Outcome, str]:
    async def download(file: FileReference, most_bytes: int) -> bytes:
        return audio

    app.services.downloads.messengers["benchmark"] = download
    sender = await set_up(app, case)
    voice = {"attachment": Attachment.VOICE, "file": FileReference(source="")}
    got = await app.assistant.answer(Message(sender=sender, chat=sender, text="", at=NOW, **voice))
    # The opening that repeats what was heard must not count as the reply's content.
    text = got.text.plain.partition("\n\n")[2]
    reply = Reply(text, got.status, got.skill, got.args, tuple(got.choices))
    return Outcome(case, reply), got.transcript or ""


async def messages(model: str) -> None:
    cases = read_cases(DEVELOPMENT)[::10]
    arms: dict[str, list[tuple[Outcome, str]]] = {"text": [], "voice": [], "voice, own words": []}
    async with new_app(await default_encoder()) as app, aclosing(Ears(model)) as ears:
        app.services.transcriber = ears
        for case in cases:
            audio = spoken(case.text, VOICES[case.language])
            arms["text"].append((await outcome(app, await set_up(app, case), case), case.text))
            for name, ears.biased in (("voice", False), ("voice, own words", True)):
                arms[name].append(await by_voice(app, case, audio))
    groups = {
        "all": lambda case: True,
        "with earlier messages": lambda case: case.setup,
        **{code: lambda case, code=code: case.language == code for code in VOICES},
    }
    for title, belongs in groups.items():
        print(f"{title}: {sum(1 for case in cases if belongs(case))} messages")
        for name, results in arms.items():
            own = [(one, heard) for one, heard in results if belongs(one.case)]
            counts = Counter(one.verdict for one, _ in own)
            verdicts = ", ".join(f"{counts[v]} {v}" for v in (*OF_REQUESTS, *OF_NONE))
            errors = word_errors([(one.case.text, heard) for one, heard in own])
            print(f"  {name:17}{verdicts}; word errors {errors}")


async def speed(model: str) -> None:
    """`gemerkt run` on the fake Bot API, in turns with faster-whisper alone."""
    audio = spoken(FIVE_SECONDS, VOICES["en"])
    seconds = len(worker.decode(audio)) / RATE

    def alone() -> None:
        # As low a priority as the bot gives it. Linux sets it for this thread and its children.
        os.setpriority(os.PRIO_PROCESS, 0, 5)
        options = worker.options_for(seconds)
        list(worker.load(model).transcribe(io.BytesIO(audio), "en", **options)[0])

    config = f'language = "en"\n[access]\nallow = ["telegram:*"]\n[speech]\nmodel = "{model}"\n'
    times: dict[str, list[float]] = {"faster-whisper": [], "bot": []}
    with TemporaryDirectory() as folder:
        async with FakeTelegram() as fake, serving(Path(folder), config + fake.config) as bot:
            await fake.person(1).ask("note: ready")
            print(f"resident before the first voice message: {_megabytes(bot.pid)} MB")
            for number in range(ROUNDS + 1):
                started = time.perf_counter()
                await asyncio.to_thread(alone)
                between = time.perf_counter()
                # A new sender has no own words, so that neither gets a prompt.
                person = fake.person(2 + number)
                person.say(voice=fake.upload(audio, duration=round(seconds)))
                await fake.until(lambda person=person: person.chat.sent, 300)
                assert "milk" in person.chat.sent[0].text.partition("\n\n")[2], person.chat.sent[
                    0
                ].text
                times["faster-whisper"].append(between - started)
                times["bot"].append(time.perf_counter() - between)
            child = _child_of(bot.pid)
            print(f"afterwards: {_megabytes(bot.pid)} MB, and Whisper's {_megabytes(child)} MB")
    medians = {name: statistics.median(later) for name, (_, *later) in times.items()}
    for name, (first, *later) in times.items():
        spread = f"{min(later):.2f} to {max(later):.2f}"
        print(f"{name}: median {medians[name]:.2f} s ({spread}), with loading {first:.1f} s")
    added = medians["bot"] / medians["faster-whisper"] - 1
    print(f"for {seconds:.1f} s of audio the bot adds {added:.1%}; load {os.getloadavg()[0]:.1f}")


def _child_of(process: int) -> int:
    return int(Path(f"/proc/{process}/task/{process}/children").read_text())


def _megabytes(process: int) -> int:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 2**20


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="small", choices=("tiny", "base", "small"))
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("recordings").add_argument("folder", type=Path, help="has transcripts.tsv")
    parts.add_parser("messages")
    parts.add_parser("speed")
    arguments = parser.parse_args()
    model = str(whisper_model(arguments.model))
    if arguments.part == "recordings":
        await recordings(model, arguments.folder)
    else:
        await (messages if arguments.part == "messages" else speed)(model)


if __name__ == "__main__":
    asyncio.run(main())
