"""Loads a prepared encoder's tokenizer, which turns a text into token ids."""

from collections.abc import Callable
from pathlib import Path

from bot.encoder.source import SENTENCEPIECE, TOKENIZER


def load_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    # For a multilingual vocabulary, sentencepiece needs a fifth of the memory of `tokenizers`.
    if (folder / SENTENCEPIECE).exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE))
        return lambda text: [pieces.bos_id(), *pieces.encode(text), pieces.eos_id()]

    from tokenizers import Tokenizer

    compiled = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
    return lambda text: list(compiled.encode(text, padding=None, truncation=None).ids)
