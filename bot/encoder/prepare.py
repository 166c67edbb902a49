"""Downloads an encoder and converts it: `python -m bot.encoder.prepare SETTING FOLDER`.

It runs as a process of its own, so that the bot needs neither its gigabyte of memory nor its
libraries. It prints its progress in per cent, and the cause as its last line if it fails.
"""

import hashlib
import json
import os
import shutil
import signal
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from bot.encoder import runtime
from bot.encoder.progress import PercentLines
from bot.encoder.source import CONFIG, SENTENCEPIECE, TOKENIZER, WEIGHTS, EncoderError, Source

_DOWNLOAD_PERCENT = 90
_ROWS_AT_ONCE = 16_384


class _Progress(PercentLines):
    when_done = _DOWNLOAD_PERCENT


def fetch(source: Source, file: str) -> Path:
    """The path of one of the model's files. A wrong checksum causes one more download."""
    if source.folder:
        return source.folder / file
    expected = source.sha256_of(file)
    for is_retry in (False, True):
        path = Path(
            hf_hub_download(
                source.repository,
                file,
                revision=source.revision,
                force_download=is_retry,
                tqdm_class=_Progress if file == WEIGHTS else None,
            )
        )
        with path.open("rb") as content:
            if expected in (None, hashlib.file_digest(content, "sha256").hexdigest()):
                return path
    raise EncoderError(f"{file} arrived damaged")


def prepare(source: Source, target: Path) -> None:
    """Converts the model into the folder `target`, which appears only when it is complete."""
    config = json.loads(fetch(source, CONFIG).read_text(encoding="utf-8"))
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise EncoderError(f"only BERT models are supported, not {config.get('model_type')}")
    tokenizer, rows = _tokenizer(source)
    weights = fetch(source, WEIGHTS)
    print(_DOWNLOAD_PERCENT, flush=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="unfinished-") as scratch:
        folder = Path(scratch, target.name)
        folder.mkdir()
        shutil.copyfile(tokenizer, folder / tokenizer.name)
        _convert(weights, config, rows, folder)
        try:
            folder.rename(target)
        except OSError:
            # Another process may have been quicker.
            if not target.is_dir():
                raise


def _tokenizer(source: Source) -> tuple[Path, list[int] | slice]:
    """The tokenizer's file, and for each of its ids the model's row."""
    path = fetch(source, TOKENIZER)
    model = json.loads(path.read_text(encoding="utf-8"))["model"]
    if model.get("type") != "Unigram":
        return path, slice(None)
    path = fetch(source, SENTENCEPIECE)
    pieces = SentencePieceProcessor(model_file=str(path))
    rows = {piece: row for row, (piece, _) in enumerate(model["vocab"])}
    return path, [rows[pieces.id_to_piece(n)] for n in range(pieces.get_piece_size())]


def _convert(
    weights_file: Path, config: dict[str, Any], rows: list[int] | slice, folder: Path
) -> None:
    # Imported late: it takes over a second, and would delay the download or its error.
    from bot.encoder import onnx_graph

    with safe_open(weights_file, "np") as stored:
        prefix = "bert." if "bert.embeddings.LayerNorm.bias" in stored.keys() else ""  # noqa: SIM118

        def weights(name: str) -> Any:
            return stored.get_tensor(prefix + name).astype(np.float32, copy=False)

        (folder / runtime.GRAPH).write_bytes(onnx_graph.build(weights, config).SerializeToString())
        words = weights("embeddings.word_embeddings.weight")
        positions = weights("embeddings.position_embeddings.weight")[: runtime.MAX_TOKENS]
        positions = positions + weights("embeddings.token_type_embeddings.weight")[0]
    parts = [
        onnx_graph.quantised(words[start : start + _ROWS_AT_ONCE])
        for start in range(0, len(words), _ROWS_AT_ONCE)
    ]
    np.concatenate([integers for integers, _ in parts])[rows].tofile(folder / runtime.TOKENS)
    scales = np.concatenate([scales for _, scales in parts])[rows]
    np.savez(folder / runtime.TABLES, scales=scales, positions=positions, centre=0)
    # All sentence vectors point in a similar direction. Subtracting their mean spreads them out.
    encoder = runtime.OnnxEncoder(folder)
    everyday = files("bot.encoder").joinpath("everyday.txt").read_text(encoding="utf-8")
    centre = np.mean([encoder.layer_means(line) for line in everyday.splitlines()], axis=0)
    np.savez(folder / runtime.TABLES, scales=scales, positions=positions, centre=centre)


def main() -> int:
    os.nice(5)
    # Unlike the default handler, `sys.exit` lets the unfinished folder be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        prepare(Source(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        kind = "" if isinstance(error, EncoderError) else f"{type(error).__name__}: "
        print(kind + " ".join(str(error).split()), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
