"""`gemerkt doctor --reset-matrix-identity`."""

import asyncio

from bot.channels.matrix.identity import reset_identity
from bot.config.loader import Config
from bot.errors import SetupError
from bot.ops.data_folder import MATRIX_FOLDER, exclusive


def reset_matrix_identity(config: Config) -> str:
    settings = config.settings.matrix
    if settings is None:
        raise SetupError("--reset-matrix-identity needs a [matrix] section in the config")
    with exclusive(config.data, "stop it first"):
        asyncio.run(reset_identity(settings, config.data / MATRIX_FOLDER))
    return (
        f"{settings.user} has a new identity, with which `gemerkt run` signs the bot's device."
        " Clients will say that it changed. Make a new backup, as older ones hold the old keys."
    )
