"""Loads a prepared encoder's tokenizer, which turns a text into token ids."""

from collections.abc import Callable
from pathlib import Path

from bot.encoder.source import SENTENCEPIECE, TOKENIZER

Spans = list[tuple[int, int]]


def load_tokenizer(folder: Path) -> Callable[[str], tuple[list[int], Spans]]:
    """It gives the ids and, if it can tell, where the tokens between the two ends stand."""
    # For a multilingual vocabulary, sentencepiece needs a fifth of the memory of `tokenizers`.
    if (folder / SENTENCEPIECE).exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE))

        def tokenize(text: str) -> tuple[list[int], Spans]:
            found = pieces.encode(text, out_type="offset_mapping")
            return [pieces.bos_id(), *found["ids"], pieces.eos_id()], found["offsets"]

        return tokenize

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: (tokenizer.encode(text).ids, [])
