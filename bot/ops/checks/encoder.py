"""Checks the encoder, without downloading, preparing or deleting anything."""

import os
import shutil

from bot.encoder.source import EncoderError, Source, require_runtime
from bot.ops.checks.result import CheckResult, fault, off, ok, warning

_BYTES_TO_PREPARE = 700_000_000


def check_encoder(setting: str) -> CheckResult:
    if setting == "none":
        return off("the bot compares letters only")
    try:
        require_runtime()
    except EncoderError as error:
        return warning(f"the bot compares letters only: {error}")
    source = Source(setting)
    try:
        folder = source.prepared_folder()
    except EncoderError as error:
        return fault(f'{error}; point learning.encoder at a model\'s folder, or set it to "none"')
    if not folder.exists():
        cache = next(filter(os.path.exists, folder.parents))
        if not os.access(cache, os.W_OK) or shutil.disk_usage(cache).free < _BYTES_TO_PREPARE:
            return fault(f"{cache} has no writable 700 MB for it; make room, or set XDG_CACHE_HOME")
        work = "converts it" if source.folder else "downloads it (480 MB for the default)"
        return warning(f"not prepared yet; the next start {work}, and answers meanwhile")
    from bot.encoder.runtime import OnnxEncoder

    try:
        OnnxEncoder(folder).encode("Probe")
    except Exception as error:
        return fault(f"{folder} is damaged ({type(error).__name__}); a restart makes it anew")
    return ok(setting)
