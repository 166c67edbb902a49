"""Plays the conversations in `transcripts/`. README.md beside this file has the format."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot.assistant.response import Response
from bot.people import codes
from skills.core.message import Attachment
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk

BERLIN = ZoneInfo("Europe/Berlin")
SAYS = re.compile(r"(?P<sender>\w*)(?:@(?P<group>\w+))?(?P<mode>[>~]) ?(?:\[(.*?)\] ?)?(.*)")


def conversations():
    for file in sorted((Path(__file__).parent / "transcripts").glob("*.txt")):
        for section in re.split(r"^## ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            title, *lines = section.splitlines()
            steps = [line for line in lines if line and not line.startswith("#")]
            yield pytest.param(steps, id=f"{file.stem}: {title}")


class Player:
    def __init__(self, talk, llm):
        self.talk = talk
        self.llm = llm
        self.responses = []

    async def play(self, line):
        mark, _, rest = line.partition(" ")
        if mark == "*":
            await self.direct(*rest.partition(" ")[::2])
        elif mark == "=":
            self.check_fields(rest)
        elif mark.startswith("<"):
            self.check_text(mark, rest)
        else:
            sender, group, mode, flag, text = SAYS.fullmatch(line).groups()
            fields = self.fields(*(flag or "").partition(" ")[::2])
            text = text.replace("{code}", self.last_code()) if "{code}" in text else text
            say = self.talk.speak if flag == "spoken" else self.talk.say
            said = say(text, sender or "anna", group, addressed=mode == ">", **fields)
            self.responses.append(await said)
            print(line, self.responses[-1].text.plain, sep="\n", end="\n\n")

    def last_code(self):
        return codes.SHAPE.findall(" ".join(r.text.plain for r in self.responses))[-1]

    def fields(self, flag, value):
        if flag in ("reply", "press"):
            target = [response for response in self.responses if response.text][-int(value)]
            pressed = flag == "press"
            return {"request": target.request, "question": target.question, "pressed": pressed}
        if flag in ("forwarded", "anonymous"):
            return {flag: True}
        if flag == "early":
            return {"at": self.talk.now - timedelta(minutes=1)}
        if flag == "name":
            return {"name": value}
        if flag == "quoting":
            return {"quoted": value}
        return {"attachment": Attachment(flag)} if flag not in ("", "spoken") else {}

    async def direct(self, verb, value):
        if verb == "wait":
            self.talk.now += timedelta(minutes=int(value))
        elif verb == "restart":
            await self.talk.restart()
        elif verb == "at":
            self.talk.now = datetime.fromisoformat(value).replace(tzinfo=BERLIN).astimezone(UTC)
        elif verb == "due":
            replies = await self.talk.due()
            assert len(replies) == int(value), [reply.text.plain for reply in replies]
            self.responses += [Response(r.text, question=r.question) for r in replies]
        elif verb == "notice":
            [notice] = self.responses[-1].notices
            assert notice.chat == f"test:{value}"
            self.responses.append(Response(notice.text, question=notice.about))
        elif verb == "leave":
            await self.talk.leave(*value.split("@"))
        elif verb == "model" and value.isdigit():
            self.llm.fail(int(value))
        elif verb == "model":
            self.llm.answer(value)
        else:
            holds = {"prompt": True, "prompt!": False}[verb]
            assert (value in self.llm.requests[-1].prompt) == holds, value

    def check_text(self, mark, expected):
        text = self.responses[-1].text.plain
        holds = {
            "<": expected in text,
            "<!": expected not in text,
            "<$": text.endswith(expected),
            "<.": not text,
        }
        assert holds[mark], f"{mark} {expected}"

    def check_fields(self, pairs):
        response = self.responses[-1]
        for name, expected in re.findall(r"(\w+)=(.*?)(?= \w+=|$)", pairs):
            if name == "choices":
                assert ",".join(response.choices) == expected
            elif hasattr(response, name) and name != "text":
                assert str(getattr(response, name)) == expected, name
            else:
                assert response.args[name] == expected


@pytest.mark.parametrize("steps", list(conversations()))
@pytest.mark.parametrize("with_encoder", [False, True], ids=["n-grams", "encoder"])
async def test_transcript(steps, with_encoder, tmp_path, encoder):
    assert any(step[0] in "<=" for step in steps), "the conversation expects nothing"
    async with ScriptedLlm() as llm:
        has_model = any(step.startswith("* model") for step in steps)
        settings = {"llm": {"base_url": llm.base_url, "model": "scripted"}} if has_model else {}
        async with Talk(tmp_path, encoder=encoder if with_encoder else None, **settings) as talk:
            player = Player(talk, llm)
            for step in steps:
                await player.play(step)
