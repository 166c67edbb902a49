"""The `gemerkt` command: its arguments, subcommands and exit status."""

import argparse
import asyncio
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from bot import logs
from bot.errors import SetupError
from bot.ops.signals import exiting_at_once

if TYPE_CHECKING:
    from bot.config.loader import Config

LOG_FILE = "chat.log"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parser().parse_args(argv)
        status = arguments.command(arguments)
        sys.stdout.flush()
    except SetupError as error:
        print(f"gemerkt: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would otherwise complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status or 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gemerkt", description="The assistant that you correct only once.")
    parser.add_argument("--version", action="version", version=f"gemerkt {version('gemerkt')}")
    common = _Parser(add_help=False)
    common.add_argument("--config", type=Path, metavar="FILE", help="default: ./config.toml")
    common.add_argument("--data", type=Path, metavar="DIR", help="where all state is kept")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Callable[..., int | None], about: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, parents=[common], help=about, description=about)
        added.set_defaults(command=command)
        return added

    chat_parser = add("chat", chat, "talk to the bot in the terminal")
    chat_parser.add_argument(
        "--json", action="store_true", help="one JSON object a line, in and out"
    )
    add("setup", setup, "write a config, checking each credential")
    add("run", run, "serve Telegram and Matrix")
    doctor_parser = add("doctor", doctor, "check every part, and say how to mend each fault")
    doctor_parser.add_argument(
        "--reset-matrix-identity",
        action="store_true",
        help="instead, replace the account's cross-signing keys; the bot must be stopped",
    )
    backup_parser = add("backup", backup, "save the database and the Matrix keys")
    backup_parser.add_argument(
        "file",
        type=Path,
        nargs="?",
        metavar="FILE",
        help="the new archive, or a folder for it (default: ./gemerkt-DATE-TIME.tar.gz)",
    )
    _restore_options(add("restore", restore, "put a backup into the data folder"))
    about = "replay labelled messages through the router, on a scratch database"
    _eval_options(add("eval", evaluate, about))
    workflow = commands.add_parser("workflow", help="look at workflows")
    about = "check a workflow, and print its graph as Mermaid"
    show = workflow.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "show", parents=[common], help=about, description=about
    )
    show.add_argument("name", nargs="?", metavar="NAME", help="a key or a file (default: all)")
    show.set_defaults(command=show_workflow)
    _repair_commands(commands.add_parser("repair", help="run and review self-repair"), common)
    return parser


def _repair_commands(parser: argparse.ArgumentParser, common: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="COMMAND")
    for action, about in {
        "run": "work through the open incidents once; the bot must be stopped",
        "list": "list the patches",
        "show": "show a patch with its incident, its rivals, and before and after",
        "incident": "show how an incident ended, with or without a patch",
        "approve": "put a patch live",
        "reject": "refuse a patch that waits",
        "rollback": "take a live patch back",
    }.items():
        added = actions.add_parser(action, parents=[common], help=about, description=about)
        added.set_defaults(command=repair, action=action)
        if action not in ("run", "list"):
            added.add_argument("number", type=_patch_number, metavar="NUMBER")


def _patch_number(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    raise argparse.ArgumentTypeError("must be a number from `gemerkt repair list`")


def _restore_options(restore: argparse.ArgumentParser) -> None:
    option = restore.add_argument
    option("file", type=Path, metavar="FILE", help="an archive made by `gemerkt backup`")
    option("--move-aside", action="store_true", help="keep existing data in a subfolder")
    option(
        "--keep-matrix-device",
        action="store_true",
        help="for a move: only if the bot was stopped for the backup and has not run since",
    )


def _eval_options(evaluate: argparse.ArgumentParser) -> None:
    option = evaluate.add_argument
    option("file", type=Path, metavar="FILE", help="JSON Lines or CSV, with text and label")
    option(
        "--corrects",
        type=_share,
        default=1.0,
        metavar="SHARE",
        help="of the wrong actions, how many the sender corrects (default: 1)",
    )
    option(
        "--skip", type=partial(_whole_number, 0), default=0, metavar="N", help="leave out N rows"
    )
    option("--limit", type=partial(_whole_number, 1), metavar="N", help="then take at most N")
    option("--seed", type=int, default=0, metavar="N", help="picks the mistakes that are corrected")
    option("--trace", type=Path, metavar="OUT", help="write one JSON line for each row")
    option(
        "--plot",
        type=Path,
        nargs="?",
        const=Path("learning-curve.png"),
        metavar="OUT",
        help="draw the learning curve as PNG, SVG or PDF (default: %(const)s)",
    )


def _share(text: str) -> float:
    from skills.language.numbers import read_digits

    if (share := read_digits(text.strip())) and not share.ambiguous and 0 <= share.value <= 1:
        return float(share.value)
    raise argparse.ArgumentTypeError("must be a number from 0 to 1")


def _whole_number(least: int, text: str) -> int:
    with suppress(ValueError):
        if (number := int(text)) >= least:
            return number
    raise argparse.ArgumentTypeError(f"must be a whole number, at least {least}")


# Each subcommand imports what it needs, so that none waits for another's libraries.


def chat(arguments: Namespace) -> None:
    # A log line would land in the middle of the conversation.
    config = _load_config(arguments, log_to_file=not arguments.json)
    from bot.cli import chat as chat_command

    asyncio.run(chat_command.chat(config, as_json=arguments.json))


def run(arguments: Namespace) -> None:
    with exiting_at_once():
        config = _load_config(arguments)
        from bot.serve import serve

        asyncio.run(serve(config))


def evaluate(arguments: Namespace) -> None:
    config = _load_config(arguments)
    from bot.cli.eval import Options, evaluate

    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    asyncio.run(evaluate(config.settings.learning, options))


def show_workflow(arguments: Namespace) -> None:
    config = _load_config(arguments)
    from bot.cli.workflow import show

    print(show(config.settings, arguments.name))


def repair(arguments: Namespace) -> None:
    config = _load_config(arguments)
    from bot.cli import repair as repair_command
    from bot.cli.stdin import without_control_characters
    from learning.repair.approval import AdminDecision

    match arguments.action:
        case "run":
            work = repair_command.run(config)
        case "list":
            work = repair_command.list_patches(config)
        case "show":
            work = repair_command.show_patch(config, arguments.number)
        case "incident":
            work = repair_command.show_incident(config, arguments.number)
        case decision:
            work = repair_command.decide(config, arguments.number, AdminDecision(decision))
    sys.stdout.buffer.write(f"{without_control_characters(asyncio.run(work).plain)}\n".encode())


def setup(arguments: Namespace) -> None:
    from bot.ops.setup import set_up

    set_up(arguments.config, arguments.data)


def doctor(arguments: Namespace) -> int:
    if arguments.reset_matrix_identity:
        from bot.ops.reset_identity import reset_matrix_identity

        print(reset_matrix_identity(_load_config(arguments)))
        return 0
    from bot.ops.doctor import examine

    return 0 if examine(arguments.config, arguments.data) else 1


def backup(arguments: Namespace) -> None:
    from bot.ops.backup import back_up

    print(back_up(_data_folder(arguments), arguments.file))


def restore(arguments: Namespace) -> None:
    from bot.ops.backup import restore

    options = {"move_aside": arguments.move_aside, "keep_device": arguments.keep_matrix_device}
    print(*restore(arguments.file, _data_folder(arguments), **options), sep="\n")


def _load_config(arguments: Namespace, *, log_to_file: bool = False) -> "Config":
    """Load the config and set up logging."""
    from bot.config import loader as config_loader

    config = config_loader.load(arguments.config, arguments.data, os.environ)
    file = config.data / LOG_FILE if log_to_file else None
    logs.configure(config.settings.secrets(), file=file, details=config.settings.log.details)
    return config


def _data_folder(arguments: Namespace) -> Path:
    """Return the data folder without loading the config, so that a broken one blocks no backup."""
    from bot.config import loader as config_loader

    return config_loader.data_folder(arguments.data, os.environ)
