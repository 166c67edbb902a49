"""What each `gemerkt` command does. Each imports what it needs, and waits for no other's."""

import asyncio
import os
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from bot import logs
from bot.operating.signals import exiting_at_once

if TYPE_CHECKING:
    from bot.config import Config

LOG_FILE = "chat.log"


def chat(arguments: Namespace) -> None:
    # A log line would land in the middle of the conversation.
    loaded = _start(arguments, log_to_file=not arguments.json)
    from bot.terminal import session

    asyncio.run(session.chat(loaded, as_json=arguments.json))


def run(arguments: Namespace) -> None:
    with exiting_at_once():
        loaded = _start(arguments)
        from bot.serving import serve

        asyncio.run(serve(loaded))


def evaluate(arguments: Namespace) -> None:
    loaded = _start(arguments)
    from bot.evaluation.command import Options, evaluate

    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    asyncio.run(evaluate(loaded.settings.learning, options))


def show_workflow(arguments: Namespace) -> None:
    loaded = _start(arguments)
    from bot.workflow_command import show

    print(show(loaded.settings, arguments.name))


def repair(arguments: Namespace) -> None:
    loaded = _start(arguments)
    from bot.repairing import command
    from bot.terminal.streams import harmless
    from learning.repair.deciding import Say

    match arguments.action:
        case "run":
            work = command.run(loaded)
        case "list":
            work = command.listing(loaded)
        case "show":
            work = command.show(loaded, arguments.number)
        case "incident":
            work = command.show_incident(loaded, arguments.number)
        case say:
            work = command.decide(loaded, arguments.number, Say(say))
    sys.stdout.buffer.write(f"{harmless(asyncio.run(work).plain)}\n".encode())


def setup(arguments: Namespace) -> None:
    from bot.operating.wizard.interview import set_up

    set_up(arguments.config, arguments.data)


def doctor(arguments: Namespace) -> int:
    if arguments.reset_matrix_identity:
        from bot.operating.identity import reset_matrix_identity

        print(reset_matrix_identity(_start(arguments)))
        return 0
    from bot.operating.doctor import examine

    return 0 if examine(arguments.config, arguments.data) else 1


def backup(arguments: Namespace) -> None:
    from bot.operating.backup import back_up

    print(back_up(_data_folder(arguments), arguments.file))


def restore(arguments: Namespace) -> None:
    from bot.operating.restore import restore

    options = {"move_aside": arguments.move_aside, "keep_device": arguments.keep_matrix_device}
    print(*restore(arguments.file, _data_folder(arguments), **options), sep="\n")


def _start(arguments: Namespace, *, log_to_file: bool = False) -> "Config":
    from bot import config

    loaded = config.load(arguments.config, arguments.data, os.environ)
    file = loaded.data / LOG_FILE if log_to_file else None
    logs.configure(loaded.settings.secrets(), file=file, details=loaded.settings.log.details)
    return loaded


def _data_folder(arguments: Namespace) -> Path:
    """Without the config, so that a broken one keeps nobody from saving their data."""
    from bot import config

    return config.data_folder(arguments.data, os.environ)
