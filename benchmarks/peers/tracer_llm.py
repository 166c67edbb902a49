"""tracer-llm: fitted once on the first rows, after which its own gate decides."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from tracer.api import fit, load_router
from tracer.config import FitConfig
from tracer.policy.artifacts import load_pipeline
from tracer.runtime.router import Router

from benchmarks.peers.rows import Row
from benchmarks.peers.stream import ERROR_BUDGET, NO_GUESS, Decision
from benchmarks.peers.vectors import Vectors

FITTED_ON = 2_000
CONFIG = FitConfig(
    target_teacher_agreement=1 - ERROR_BUDGET,
    # Further targets only fill a report, at the cost of a whole fit each.
    frontier_targets=(1 - ERROR_BUDGET,),
    skip_candidates=("gbt", "xgb"),
    verbose=False,
)


class TracerLlm:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._rows: list[Row] = []
        self._router: Router | None = None
        self._classifiers: list[BaseEstimator] = []

    def decide(self, text: str) -> Decision:
        if self._router is None:
            return NO_GUESS
        vector = self._vectors[text]
        answer = self._router.predict(vector)
        acted = answer["decision"] == "handled"
        # The router names one label at most, so the ranking comes from the classifier behind it.
        classifier = self._classifiers[answer["stage"] if acted else 0]
        order = np.argsort(-classifier.predict_proba([vector])[0], kind="stable")
        labels = self._router.manifest.label_space
        top3 = tuple(labels[index] for index in classifier.classes_[order[:3]])
        return Decision(acted, answer["label"] if acted else top3[0], top3)

    def learn(self, text: str, label: str) -> None:
        self._rows.append(Row(text, label))
        if len(self._rows) == FITTED_ON:
            with tempfile.TemporaryDirectory() as folder:
                self._fit(Path(folder))

    def _fit(self, folder: Path) -> None:
        traces = folder / "traces.jsonl"
        lines = (json.dumps({"input": row.text, "teacher": row.label}) for row in self._rows)
        traces.write_text("\n".join(lines), encoding="utf-8")
        embeddings = np.stack([self._vectors[row.text] for row in self._rows])
        result = fit(traces, folder, embeddings=embeddings, config=CONFIG)
        print(*result.notes, sep="\n", file=sys.stderr)
        if result.manifest.selected_method is not None:
            self._router = load_router(folder)
            stages = load_pipeline(folder)["pipeline"]["stages"]
            self._classifiers = [stage["clf"] for stage in stages]
