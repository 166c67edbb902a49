"""Sentence vectors, computed once for each selection of rows and shared by the peers."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.peers import environment

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

Vectors = Mapping[str, NDArray[np.float32]]


def vectors_of(texts: Sequence[str]) -> Vectors:
    """Encoding ahead gives nothing away: a vector depends on its own text alone."""
    digest = hashlib.sha256(json.dumps([ENCODER, REVISION, texts]).encode()).hexdigest()
    path = environment.folder_for() / "vectors" / f"{digest[:24]}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.npy")
        np.save(partial, _encoded(texts))
        partial.replace(path)
    return dict(zip(texts, np.load(path), strict=True))


def _encoded(texts: Sequence[str]) -> NDArray[np.float32]:
    # Loading PyTorch takes seconds, which a run on cached vectors is spared.
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(ENCODER, revision=REVISION, device="cpu")
    # Both libraries' own sentence-transformers adapters normalise by default.
    return model.encode(list(texts), normalize_embeddings=True)
