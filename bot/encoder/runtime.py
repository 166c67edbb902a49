"""Runs a prepared encoder on onnxruntime, to turn a text into a vector."""

import os
import weakref
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from bot.encoder.tokenizer import load_tokenizer
from skills.core.encoder import TokenStates, Vector

GRAPH = "graph.onnx"
TOKENS = "tokens.int8"
TABLES = "tables.npz"

MAX_TOKENS = 64
# The middle layer reflects the wording more, and the late layer the meaning.
_LAYER_WEIGHTS = np.array([[1], [2]], np.float32)


class OnnxEncoder:
    """A `TokenEncoder` on the files that `bot.encoder.prepare` wrote into a folder."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self._tokenize = load_tokenizer(folder)
        self._last: tuple[str, TokenStates] | None = None
        with np.load(folder / TABLES) as tables:
            self._scales, self._positions = tables["scales"], tables["positions"]
            self._centre = tables["centre"]
        # The token vectors stay on disk: they are four fifths of the model, and a text needs few.
        self._tokens = os.open(folder / TOKENS, os.O_RDONLY)
        weakref.finalize(self, os.close, self._tokens)
        self._width = self._positions.shape[1]
        if os.fstat(self._tokens).st_size != len(self._scales) * self._width:
            raise ValueError(f"{TOKENS} is cut off")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(os.cpu_count() or 1, 2)
        # An idle bot must not keep a core busy.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )

    def encode(self, text: str) -> Vector:
        layers = _normalised(self.layer_means(text) - self._centre)
        return _normalised((_LAYER_WEIGHTS * layers).sum(axis=0)).astype(np.float16)

    def layer_means(self, text: str) -> NDArray[np.float32]:
        """The mean token state of the middle layer and of the late layer."""
        return np.asarray(self.token_states(text).states.mean(axis=1))

    def token_states(self, text: str) -> TokenStates:
        # The base model, the sender's model and the notes each ask about the message in hand.
        last = self._last
        if last is None or last[0] != text:
            last = self._last = text, self._run(text)
        return last[1]

    def _run(self, text: str) -> TokenStates:
        # No batches: quantisation would make each text's vector depend on the other texts.
        (*ids, closing), spans = self._tokenize(text)
        ids = [*ids[: MAX_TOKENS - 1], closing]
        rows = b"".join(os.pread(self._tokens, self._width, n * self._width) for n in ids)
        integers = np.frombuffer(rows, np.int8).reshape(len(ids), self._width)
        tokens = integers * self._scales[ids, None] + self._positions[: len(ids)]
        [states] = self._session.run(None, {"tokens": tokens[None]})
        return TokenStates(states, np.array(spans[: len(ids) - 2], np.intp).reshape(-1, 2))


def _normalised(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
