"""One sender's model, fitted to the skills' example phrases and the sender's examples. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from learning.similarity.examples import Example, Origin
from learning.similarity.features import Features, Floats, encoded_features
from learning.similarity.frames import Frame, frame_of
from learning.similarity.prediction import FrameMatch, Prediction
from learning.similarity.ridge import Ridge, Sample
from skills.core.encoder import Encoder
from skills.core.registry import SkillRegistry
from skills.language.templates import SLOT
from skills.language.vocabulary import without_fillers
from skills.language.words import words_of

_PHRASE_NOISE = 0.12
MOST_NEAREST_LESSONS = 5
_NOISE = {
    Origin.TAUGHT: 0.12,
    Origin.MODEL: 0.2,
    Origin.GUESS: 0.2,
    Origin.DOUBT: 0.2,
}
# Ridge regression favours the skills with many examples. This evens out part of that.
_BALANCE = 0.15
_CLOSE_TO_LESSON = 0.7
_CLOSE_TO_DOUBT = 0.8
_BYTES_PER_EXAMPLE = 1000
EncodedExample = tuple[Example, Features]


@dataclass(frozen=True, slots=True)
class PhraseModel:
    """The model of the skills' example phrases, which every sender's model starts from."""

    keys: tuple[str | None, ...]
    """The skill of each label. The last is None, for "no skill is meant"."""
    examples: tuple[Example, ...]
    ridge: Ridge


def phrases_of(registry: SkillRegistry, encoder: Encoder | None) -> PhraseModel:
    texts = tuple((skill.key, tuple(registry.phrases_of(skill))) for skill in registry)
    return _fit_phrases(texts, encoder)


@lru_cache(maxsize=4)
def _fit_phrases(
    texts: tuple[tuple[str, tuple[str, ...]], ...], encoder: Encoder | None
) -> PhraseModel:
    # The matrices are small. Idle BLAS threads would only take CPU time from the encoder.
    threadpool_limits(1, user_api="blas")
    keys = (*(key for key, _ in texts), None)
    examples, samples = [], []
    for label, (key, own) in enumerate(texts):
        for text in own:
            examples.append(Example(origin=Origin.SKILL, text=text, skill=key))
            samples.append(
                Sample(encoded_features(text.replace(SLOT, ""), encoder), label, _PHRASE_NOISE)
            )
    ridge = Ridge(len(keys))
    ridge.rewrite(0, samples)
    return PhraseModel(keys, tuple(examples), ridge)


class SenderModel:
    """Scores the skills for a text, and finds its nearest examples and a matching frame."""

    def __init__(self, registry: SkillRegistry, phrases: PhraseModel) -> None:
        self.ids: list[int] = []
        """The ids of the sender's examples in the model."""
        self._registry = registry
        self._keys = phrases.keys
        self._label_of = {key: label for label, key in enumerate(self._keys)}
        self._ridge = phrases.ridge.branch()
        self._examples = list(phrases.examples)
        self._frames: dict[int, Frame] = {}
        self._labels = np.array([self._label_of[e.skill] for e in self._examples], np.intp)
        """The label of each example. A doubt has the number after the last label."""
        self._taught = np.zeros(len(self._examples), bool)
        self._phrase_count = len(self._examples)

    @property
    def size(self) -> int:
        """The approximate size in bytes, without memory shared with other senders' models."""
        return self._ridge.size + _BYTES_PER_EXAMPLE * len(self.ids)

    def set_examples(self, ids: list[int], new: Mapping[int, EncodedExample]) -> None:
        """Update the model to hold exactly these examples. `new` has those it does not hold yet."""
        same = len(self.ids)
        if ids[:same] != self.ids:
            pairs = enumerate(zip(self.ids, ids, strict=False))
            same = next((n for n, (held, wanted) in pairs if held != wanted), len(ids))
        self.ids = ids
        keep = self._phrase_count + same
        later = {
            example.id: (example, self._ridge.table.row(index))
            for index, example in enumerate(self._examples[keep:], keep)
        }
        self._rewrite(keep, [later.get(number) or new[number] for number in ids[same:]])

    def predict(self, text: str, features: Features) -> Prediction:
        likeness = self._ridge.table.likeness(features)
        scores = self._balanced(self._ridge.scores(likeness))
        label = int(scores[:-1].argmax())
        own = np.flatnonzero((self._labels == label) & (scores[label] > 0))
        support = own[likeness[own].argmax()] if len(own) else None
        taught = np.flatnonzero(self._taught)
        lessons = taught[np.argsort(-likeness[taught], kind="stable")[:MOST_NEAREST_LESSONS]]
        overrules = len(lessons) and likeness[lessons[0]] >= _CLOSE_TO_LESSON
        doubts = np.flatnonzero((self._labels == len(self._keys)) & (likeness >= _CLOSE_TO_DOUBT))
        nearest = [self._examples[index] for index in lessons]
        return Prediction(
            scores=dict(zip(self._keys, scores.tolist(), strict=True)),
            examples=len(self._examples),
            best=None if support is None else self._keys[label],
            support=None if support is None else self._examples[support],
            likeness=0 if support is None else float(likeness[support]),
            lessons=nearest,
            overruling=nearest[0] if overrules else None,
            doubted=frozenset(self._examples[index].skill for index in doubts),
            framed=self._match_frame(text, nearest),
        )

    def _balanced(self, scores: Floats) -> Floats:
        counts = np.bincount(self._labels, minlength=len(self._keys))[: len(self._keys)]
        usual = counts.sum() / max(np.count_nonzero(counts), 1)
        # Rounded, or noise in the last digits would order the skills that have no score.
        return np.asarray(scores * ((counts + 1) / (usual + 1)) ** -_BALANCE).round(6)

    def _match_frame(self, text: str, lessons: Sequence[Example]) -> FrameMatch | None:
        words = without_fillers(words_of(text)) if self._frames else []
        fitting = [
            ((self._taught[index], len(frame), index), frame, filling)
            for index, frame in self._frames.items()
            if (filling := frame.fill(text, words))
        ]
        if not fitting:
            return None
        (*_, index), frame, filling = max(fitting, key=lambda entry: entry[0])
        example = self._examples[index]
        rivals = (lesson for lesson in lessons if lesson.skill != example.skill)
        if not self._taught[index] and any(frame.fits(rival.text) for rival in rivals):
            return None
        return FrameMatch(example, frame.argument.name, filling)

    def _rewrite(self, keep: int, known: Sequence[EncodedExample]) -> None:
        for index in range(keep, len(self._examples)):
            self._frames.pop(index, None)
        del self._examples[keep:]
        samples = []
        for example, features in known:
            if frame := self._frame_of(example):
                self._frames[len(self._examples)] = frame
            self._examples.append(example)
            label = None if example.origin is Origin.DOUBT else self._label_of[example.skill]
            samples.append(Sample(features, label, _NOISE[example.origin]))
        labels = [len(self._keys) if sample.label is None else sample.label for sample in samples]
        taught = [example.origin is Origin.TAUGHT for example, _ in known]
        self._labels = np.append(self._labels[:keep], np.array(labels, np.intp))
        self._taught = np.append(self._taught[:keep], np.array(taught, bool))
        self._ridge.rewrite(keep, samples)

    def _frame_of(self, example: Example) -> Frame | None:
        skill = self._registry.get(example.skill)
        if skill is None or example.origin not in (Origin.TAUGHT, Origin.MODEL):
            return None
        frames = (
            frame_of(example.text, argument, str(example.args[argument.name]))
            for argument in skill.arguments
            if argument.name in example.args
        )
        return next(filter(None, frames), None)
