"""The Matrix channel, with end-to-end encryption."""

from bot.channels.matrix.channel import MatrixChannel

__all__ = ["MatrixChannel"]
