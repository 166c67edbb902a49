"""The skills' own example phrases, solved once. Every sender's model branches off from them."""

from dataclasses import dataclass
from functools import lru_cache

from threadpoolctl import threadpool_limits

from learning.similarity.examples import Example, Origin
from learning.similarity.features import Encoder, encoded_features
from learning.similarity.ridge import Ridge, Sample
from skills.core.catalogue import Catalogue
from skills.core.skill import SLOT

_NOISE = 0.12


@dataclass(frozen=True, slots=True)
class Phrases:
    keys: tuple[str | None, ...]
    """The skill of each label. The last is None, for "no skill is meant"."""
    examples: tuple[Example, ...]
    ridge: Ridge


def phrases_of(catalogue: Catalogue, encoder: Encoder | None) -> Phrases:
    texts = tuple((skill.key, tuple(catalogue.phrases_of(skill))) for skill in catalogue)
    return _solved(texts, encoder)


@lru_cache(maxsize=4)
def _solved(texts: tuple[tuple[str, tuple[str, ...]], ...], encoder: Encoder | None) -> Phrases:
    # The matrices are small. Threads that wait for more work would only take the encoder's core.
    threadpool_limits(1, user_api="blas")
    keys = (*(key for key, _ in texts), None)
    examples, samples = [], []
    for label, (key, own) in enumerate(texts):
        for text in own:
            examples.append(Example(origin=Origin.SKILL, text=text, skill=key))
            samples.append(Sample(encoded_features(text.replace(SLOT, ""), encoder), label, _NOISE))
    ridge = Ridge(len(keys))
    ridge.rewrite(0, samples)
    return Phrases(keys, tuple(examples), ridge)
