"""Questions that work on a terminal and with answers from a pipe."""

import getpass
import re
import sys

from bot import config
from bot.errors import SetupError

# Control characters, as an arrow key types them, and what stands for bytes that are not UTF-8.
_UNTYPEABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff\ufffd]")


def ask(question: str, key: str, default: str | None = "", *, secret: bool = False) -> str:
    """Asks until the answer is valid for the config key. With `default=None` one is required."""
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
        elif cause := config.fault_in(key, answer):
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
    raise SetupError("the input ended before the last question; nothing was written")
