"""The `gemerkt` command."""

import argparse
import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from bot import config, logs
from bot.config import Config
from bot.errors import SetupError

LOG_FILE = "chat.log"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parser().parse_args(argv)
        arguments.command(config.load(arguments.config, arguments.data, os.environ), arguments)
    except SetupError as error:
        print(f"gemerkt: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would otherwise complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gemerkt", description="The assistant that you correct only once.")
    parser.add_argument("--version", action="version", version=f"gemerkt {version('gemerkt')}")
    common = _Parser(add_help=False)
    common.add_argument("--config", type=Path, metavar="FILE", help="default: ./config.toml")
    common.add_argument("--data", type=Path, metavar="DIR", help="where all state is kept")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    chat = commands.add_parser("chat", parents=[common], help="talk to the bot in the terminal")
    chat.add_argument("--json", action="store_true", help="one JSON object a line, in and out")
    chat.set_defaults(command=_chat)

    run = commands.add_parser("run", parents=[common], help="serve Telegram and Matrix")
    run.set_defaults(command=_run)

    about = "replay labelled messages through the router, on a scratch database"
    evaluate = commands.add_parser("eval", parents=[common], help=about, description=about)
    option = evaluate.add_argument
    option("file", type=Path, metavar="FILE", help="JSON Lines or CSV, with text and label")
    option(
        "--corrects",
        type=_share,
        default=1.0,
        metavar="SHARE",
        help="of the wrong actions, how many the sender corrects (default: 1)",
    )
    option("--skip", type=partial(_whole, 0), default=0, metavar="N", help="leave out N rows")
    option("--limit", type=partial(_whole, 1), metavar="N", help="then take at most N")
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
    evaluate.set_defaults(command=_eval)
    return parser


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (share := float(text.replace(",", "."))) <= 1:
            return share
    raise argparse.ArgumentTypeError("must be a number from 0 to 1")


def _whole(least: int, text: str) -> int:
    with suppress(ValueError):
        if (number := int(text)) >= least:
            return number
    raise argparse.ArgumentTypeError(f"must be a whole number, at least {least}")


# Each command imports what it needs, so that none waits for another's libraries.


def _chat(loaded: Config, arguments: argparse.Namespace) -> None:
    from bot.terminal.session import chat

    # A log line would land in the middle of the conversation.
    file = None if arguments.json else loaded.data / LOG_FILE
    logs.configure(loaded.settings.secrets(), file=file)
    asyncio.run(chat(loaded, as_json=arguments.json))


def _run(loaded: Config, _: argparse.Namespace) -> None:
    from bot.serving import serve

    logs.configure(loaded.settings.secrets())
    asyncio.run(serve(loaded))


def _eval(loaded: Config, arguments: argparse.Namespace) -> None:
    from bot.evaluation.command import Options, evaluate

    logs.configure(loaded.settings.secrets())
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    asyncio.run(evaluate(loaded.settings.learning, options))
