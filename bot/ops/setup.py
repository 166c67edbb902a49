"""`gemerkt setup`: asks for the settings, checks each credential, and writes the config file.

Nothing is written before the last question is answered.
"""

import asyncio
import getpass
import logging
import os
import re
import shlex
import sys
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from bot import logs
from bot.config import loader as config_loader
from bot.config.loader import variable
from bot.config.schema import (
    NO_SPEECH_MODEL,
    TELEGRAM_API,
    LlmSettings,
    MatrixSettings,
    Settings,
    SpeechSettings,
    TelegramSettings,
)
from bot.errors import SetupError
from bot.ops.checks.result import CheckResult, CheckStatus, fault
from bot.ops.checks.speech import check_speech
from bot.ops.data_folder import MATRIX_FOLDER
from bot.storage.files import private_file, unused

SetupAnswers = Mapping[str, str | bool | list[str]]
"""The answers by dotted key. An empty answer removes its key."""
_Attempt = tuple[SetupAnswers, CheckResult] | None
_HEADING = "# Gemerkt's settings. config.example.toml shows the other keys.\n\n"
# Control characters, as an arrow key types them, and what stands for bytes that are not UTF-8.
_UNTYPEABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff\ufffd]")


class _InputEndedError(SetupError):
    """The input has no further line."""


class ConfigDocument:
    """The config file that receives the answers, and keeps all else that it held."""

    def __init__(self, path: Path) -> None:
        """Read the file. Fails now, before any question, if it could not be written later."""
        # Resolved, so that saving does not replace a symbolic link with a file.
        self.path = Path(os.path.realpath(path))
        if os.path.isdir(self.path):  # noqa: PTH112
            raise SetupError(f"{path}: is a folder, but the config is a TOML file")
        folder = next(filter(os.path.exists, self.path.parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise SetupError(f"{folder}: cannot write a config there; choose another --config")
        self._exists = os.path.lexists(self.path)
        self._text: str | None = None if self._exists else _HEADING
        self._values: dict[str, Any] = {}
        with suppress(SetupError, tomllib.TOMLDecodeError):
            text = config_loader.read_text(self.path)
            self._values, self._text = tomllib.loads(text), text

    def get(self, key: str) -> str:
        value = self.value(key)
        return value if isinstance(value, str) else ""

    def value(self, key: str) -> object:
        section, _, name = key.rpartition(".")
        table = self._values.get(section) if section else self._values
        return table.get(name) if isinstance(table, dict) else None

    def save(self, answers: SetupAnswers) -> tuple[Path, str]:
        """Write the answers.

        Return the file written, and a remark on what became of the earlier one.
        """
        merged = None if self._text is None else _merged(self._text, answers)
        target, remark = self.path, ""
        try:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if merged is None:
                target = unused(target.with_stem(f"{target.stem}.new"))
                remark = f"{self.path.name} is not a readable config, and was left as it is."
            elif self._exists:
                copy = unused(target.with_name(f"{target.name}.bak"))
                with private_file(copy) as file:
                    file.write(target.read_bytes())
                remark = f"The earlier one is kept as {copy.name}."
            with private_file(target, overwrite=self._exists and merged is not None) as file:
                file.write((merged or _edited(_HEADING, answers)).encode())
        except OSError as error:
            raise SetupError(f"{target}: cannot write the config: {error.strerror}") from None
        return target, remark


def _merged(text: str, answers: SetupAnswers) -> str | None:
    """Return the TOML with the answers set, or None unless it parses to the expected values."""
    try:
        expected, result = tomllib.loads(text), _edited(text, answers)
        _apply(answers, expected)
        return result if tomllib.loads(result) == expected else None
    except (TOMLKitError, TypeError, ValueError):
        return None


def _edited(text: str, answers: SetupAnswers) -> str:
    document = tomlkit.parse(text)
    _apply(answers, document)
    return document.as_string()


def _apply(answers: SetupAnswers, document: dict[str, Any]) -> None:
    for key, value in answers.items():
        section, _, name = key.rpartition(".")
        if section and section not in document:
            document[section] = {}
        table = document[section] if section else document
        if value or value is False:
            table[name] = value
        elif name in table:
            del table[name]


def set_up(config_flag: Path | None, data_flag: Path | None) -> None:
    logs.configure([], level=logging.CRITICAL + 1)
    found = config_loader.config_file(config_flag, os.environ) or Path("config.toml").absolute()
    data, document = config_loader.data_folder(data_flag, os.environ), ConfigDocument(found)
    print(f"A few questions for {found}. Enter takes what is in brackets.\n")
    language = _default(document, "language", Settings().language)
    zone = _default(document, "timezone", Settings().timezone)
    answers: dict[str, str | bool | list[str]] = {
        "language": ask("Language, de or en", "language", language),
        "timezone": ask("Time zone", "timezone", zone),
    }
    answers |= _until_it_works(partial(_telegram, document))
    answers |= _until_it_works(partial(_matrix, document, data))
    answers |= _until_it_works(partial(_model, document))
    answers |= _business(document)
    answers |= _until_it_works(partial(_speech, document))
    written, remark = document.save(answers)
    print(f"\nWrote {written}, which only you can read. {remark}".rstrip())
    for key, value in answers.items():
        if os.environ.get(variable(key), "").strip() not in ("", str(value)):
            print(f"{variable(key)} is set, and wins over the file.")
    flags = ["--config", str(written)] if config_flag or written != found.resolve() else []
    print(_next_step(written, data, flags + (["--data", str(data)] if data_flag else [])))


def _until_it_works(attempt: Callable[[], _Attempt]) -> SetupAnswers:
    print()
    while outcome := attempt():
        answers, result = outcome
        print(f"  {'That did not work' if result.is_fault else 'Accepted'}: {result.text}")
        if not result.is_fault:
            return answers
    return {}


def _telegram(document: ConfigDocument) -> _Attempt:
    question = f"Telegram token from @BotFather ({_on_enter(document, 'telegram.token')})"
    if not (token := ask(question, "telegram.token", secret=True)):
        return None
    usual = _default(document, "telegram.base_url", TELEGRAM_API)
    address = ask("Bot API server", "telegram.base_url", usual)
    from bot.ops.checks.telegram import check_telegram

    answers = {"telegram.token": token, "telegram.base_url": address}
    return answers, asyncio.run(check_telegram(TelegramSettings.model_validate(_fields(answers))))


def _matrix(document: ConfigDocument, data: Path) -> _Attempt:
    hint = _on_enter(document, "matrix.homeserver")
    question = f"Matrix homeserver, like https://matrix.example.org ({hint})"
    if not (homeserver := ask(question, "matrix.homeserver")):
        return None
    usual = _default(document, "matrix.user", None)
    user = ask("The bot's account, like @gemerkt:example.org", "matrix.user", usual)
    password = ask("Its password (Enter for an access token)", "matrix.password", secret=True)
    token = "" if password else ask("Its access token", "matrix.access_token", None, secret=True)
    from bot.ops.checks.matrix import check_matrix

    answers = {
        "matrix.homeserver": homeserver,
        "matrix.user": user,
        "matrix.password": password,
        "matrix.access_token": token,
    }
    settings = MatrixSettings.model_validate(_fields(answers))
    return answers, asyncio.run(check_matrix(settings, data / MATRIX_FOLDER))


def _model(document: ConfigDocument) -> _Attempt:
    hint = _on_enter(document, "llm.base_url")
    question = f"Optional model endpoint, like http://localhost:11434/v1 ({hint})"
    if not (address := ask(question, "llm.base_url")):
        return None
    # A key is kept only for the endpoint that it was given for.
    same = address.rstrip("/") == (document.get("llm.base_url") or "").rstrip("/")
    key = document.get("llm.api_key") if same else None
    on_enter = "Enter keeps it" if key else "Enter for none"
    answers = {
        "llm.base_url": address,
        "llm.model": ask("The model's name", "llm.model", _default(document, "llm.model", None)),
        "llm.api_key": ask(f"Its API key ({on_enter})", "llm.api_key", secret=True) or key or "",
    }
    from bot.ops.checks.model import check_model

    return answers, asyncio.run(check_model(LlmSettings.model_validate(_fields(answers))))


def _business(document: ConfigDocument) -> SetupAnswers:
    """Ask about the knowledge folder and guests."""
    print()
    hint = _on_enter(document, "knowledge.folder")
    folder = _ask_if_input_lasts(f"A folder of files to answer from ({hint})", "knowledge.folder")
    if not folder:
        return {}
    answers: dict[str, str | bool | list[str]] = {"knowledge.folder": folder}
    guests = document.value("access.guests")
    if _agrees("May anyone write to the bot, as a guest?", default=bool(guests)):
        usual = _default(document, "knowledge.public", "public")
        name = _default(document, "business.name", "")
        answers |= {
            "knowledge.public": ask("The subfolder for guests", "knowledge.public", usual),
            "business.name": ask("The business's name, for its greeting", "business.name", name),
            "business.formal": _agrees(
                'Say "Sie" to guests?', default=document.value("business.formal") is not False
            ),
        }
        answers |= {} if guests else {"access.guests": ["*"]}
    else:
        answers["access.guests"] = []
    needed = (
        document.path.parent / Path(folder).expanduser() / str(answers.get("knowledge.public", ""))
    )
    if not os.path.isdir(needed):  # noqa: PTH112
        print(f"  Make the folder {needed}, and put your files there.")
    return answers


def _speech(document: ConfigDocument) -> _Attempt:
    hint = _on_enter(document, "speech.model")
    question = f'Voice messages: a Whisper model like "small", an endpoint\'s, or "none" ({hint})'
    if not (model := _ask_if_input_lasts(question, "speech.model")):
        return None
    answers = {"speech.model": model, "speech.base_url": "", "speech.api_key": ""}
    question = "A transcription endpoint (Enter: audio stays on this machine)"
    if model != NO_SPEECH_MODEL and (address := ask(question, "speech.base_url")):
        key = ask("Its API key (Enter for none)", "speech.api_key", secret=True)
        answers |= {"speech.base_url": address, "speech.api_key": key}
    model = config_loader.with_absolute_path("speech.model", model, document.path.parent)
    settings = SpeechSettings.model_validate(_fields(answers) | {"model": model})
    result = check_speech(settings)
    if result.verdict is CheckStatus.WARNING and _agrees("Fetch the model now?", default=True):
        from bot.speech.models import fetch

        try:
            fetch(model)
        except Exception as error:
            return answers, fault(f"could not fetch {model} ({type(error).__name__})")
        result = check_speech(settings)
    return answers, result


def _ask_if_input_lasts(question: str, key: str) -> str:
    """Open one of the last groups of questions, which a script without more answers skips."""
    try:
        return ask(question, key)
    except _InputEndedError:
        if sys.stdin.isatty():
            raise
        return ""


def _agrees(question: str, *, default: bool) -> bool:
    prompt = f"{question} y or n [{'y' if default else 'n'}]: "
    known = {"": default, "y": True, "yes": True, "j": True, "ja": True}
    known |= {"n": False, "no": False, "nein": False}
    while (typed := _read(prompt, secret=False).strip().lower()) not in known:
        print("  Please type y or n.")
    return known[typed]


def _default(document: ConfigDocument, key: str, otherwise: str | None) -> str | None:
    return os.environ.get(variable(key), "").strip() or document.get(key) or otherwise


def _on_enter(document: ConfigDocument, key: str) -> str:
    return "Enter keeps what is set" if _default(document, key, None) else "Enter skips"


def _fields(answers: SetupAnswers) -> dict[str, object]:
    return {key.partition(".")[2]: value for key, value in answers.items() if value}


def _next_step(file: Path, data: Path, flags: list[str]) -> str:
    run, chat = (shlex.join(["gemerkt", command, *flags]) for command in ("run", "chat"))
    try:
        settings = config_loader.load(file, data, os.environ).settings
    except SetupError as error:
        return f"One thing is left to mend before `{run}`: {error}"
    if not (settings.telegram or settings.matrix):
        return f"`gemerkt run` needs a messenger. Until you set one up, try `{chat}`."
    return f"Now start `{run}`. While there is no admin, it shows a one-time pairing code."


def ask(question: str, key: str, default: str | None = "", *, secret: bool = False) -> str:
    """Ask until the answer is valid for the config key. With `default=None`, one is required."""
    prompt = f"{question} [{default}]: " if default else f"{question}: "
    while True:
        typed = _read(prompt, secret=secret)
        # Only a password may begin or end with a space.
        answer = (typed if key.endswith("password") else typed.strip()) or default
        if answer == "":
            return answer
        if answer is None:
            print("  An answer is needed.")
        elif _UNTYPEABLE.search(answer):
            print("  That holds a control character or is not UTF-8; please type it again.")
        elif cause := config_loader.fault_in(key, answer):
            print(f"  {key}: {cause}")
        else:
            return answer


def _read(prompt: str, *, secret: bool) -> str:
    try:
        if sys.stdin.isatty():
            return getpass.getpass(prompt) if secret else input(prompt)
        print(prompt, flush=True)
        if line := sys.stdin.buffer.readline():
            return line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
    except UnicodeDecodeError:
        return "\N{REPLACEMENT CHARACTER}"
    except EOFError:
        print()
    raise _InputEndedError("the input ended before the last question; nothing was written")
