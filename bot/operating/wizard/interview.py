"""The questions of `gemerkt setup`. Nothing is written before the last is answered."""

import asyncio
import logging
import os
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bot import config, logs
from bot.config_keys import variable
from bot.errors import SetupError
from bot.operating.checks.finding import Finding
from bot.operating.folder import MATRIX_FOLDER
from bot.operating.wizard.document import Answers, Document
from bot.operating.wizard.prompts import ask
from bot.settings import TELEGRAM_API, LlmSettings, MatrixSettings, Settings, TelegramSettings

_Attempt = tuple[Answers, Finding] | None


def set_up(config_flag: Path | None, data_flag: Path | None) -> None:
    logs.configure([], level=logging.CRITICAL + 1)
    found = config.config_file(config_flag, os.environ) or Path("config.toml").absolute()
    data, document = config.data_folder(data_flag, os.environ), Document(found)
    print(f"A few questions for {found}. Enter takes what is in brackets.\n")
    language = _default(document, "language", Settings().language)
    zone = _default(document, "timezone", Settings().timezone)
    answers = {
        "language": ask("Language, de or en", "language", language),
        "timezone": ask("Time zone", "timezone", zone),
    }
    answers |= _until_it_works(partial(_telegram, document))
    answers |= _until_it_works(partial(_matrix, document, data))
    answers |= _until_it_works(partial(_model, document))
    written, remark = document.save(answers)
    print(f"\nWrote {written}, which only you can read. {remark}".rstrip())
    for key, value in answers.items():
        if os.environ.get(variable(key), "").strip() not in ("", value):
            print(f"{variable(key)} is set, and wins over the file.")
    flags = ["--config", str(written)] if config_flag or written != found.resolve() else []
    print(_next_step(written, data, flags + (["--data", str(data)] if data_flag else [])))


def _until_it_works(attempt: Callable[[], _Attempt]) -> Answers:
    print()
    while outcome := attempt():
        answers, finding = outcome
        print(f"  {'That did not work' if finding.is_fault else 'Accepted'}: {finding.text}")
        if not finding.is_fault:
            return answers
    return {}


def _telegram(document: Document) -> _Attempt:
    question = f"Telegram token from @BotFather ({_on_enter(document, 'telegram.token')})"
    if not (token := ask(question, "telegram.token", secret=True)):
        return None
    usual = _default(document, "telegram.base_url", TELEGRAM_API)
    address = ask("Bot API server", "telegram.base_url", usual)
    from bot.operating.checks.telegram import check_telegram

    answers = {"telegram.token": token, "telegram.base_url": address}
    return answers, asyncio.run(check_telegram(TelegramSettings.model_validate(_fields(answers))))


def _matrix(document: Document, data: Path) -> _Attempt:
    hint = _on_enter(document, "matrix.homeserver")
    question = f"Matrix homeserver, like https://matrix.example.org ({hint})"
    if not (homeserver := ask(question, "matrix.homeserver")):
        return None
    usual = _default(document, "matrix.user", None)
    user = ask("The bot's account, like @gemerkt:example.org", "matrix.user", usual)
    password = ask("Its password (Enter for an access token)", "matrix.password", secret=True)
    token = "" if password else ask("Its access token", "matrix.access_token", None, secret=True)
    from bot.operating.checks.matrix import check_matrix

    answers = {
        "matrix.homeserver": homeserver,
        "matrix.user": user,
        "matrix.password": password,
        "matrix.access_token": token,
    }
    settings = MatrixSettings.model_validate(_fields(answers))
    return answers, asyncio.run(check_matrix(settings, data / MATRIX_FOLDER))


def _model(document: Document) -> _Attempt:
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
    from bot.operating.checks.model import check_model

    return answers, asyncio.run(check_model(LlmSettings.model_validate(_fields(answers))))


def _default(document: Document, key: str, otherwise: str | None) -> str | None:
    return os.environ.get(variable(key), "").strip() or document.get(key) or otherwise


def _on_enter(document: Document, key: str) -> str:
    return "Enter keeps what is set" if _default(document, key, None) else "Enter skips"


def _fields(answers: Answers) -> dict[str, str]:
    return {key.partition(".")[2]: value for key, value in answers.items() if value}


def _next_step(file: Path, data: Path, flags: list[str]) -> str:
    run, chat = (shlex.join(["gemerkt", command, *flags]) for command in ("run", "chat"))
    try:
        settings = config.load(file, data, os.environ).settings
    except SetupError as error:
        return f"One thing is left to mend before `{run}`: {error}"
    if not (settings.telegram or settings.matrix):
        return f"`gemerkt run` needs a messenger. Until you set one up, try `{chat}`."
    return f"Now start `{run}`. While there is no admin, it shows a one-time pairing code."
