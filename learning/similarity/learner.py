"""Every sender's model, kept in step with the database.

The database is the truth and a model only its cache: before each use it catches up with whatever
was committed, by whichever process. So a rollback or a restart changes no decision.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from weakref import WeakValueDictionary

from learning.similarity import examples, guesses
from learning.similarity.calibration import Calibration
from learning.similarity.examples import Example, Origin
from learning.similarity.features import LONGEST_TEXT, Encoder, Features, Vector, features_of
from learning.similarity.model import Known, Model, Opinion
from skills.core.catalogue import Catalogue
from skills.core.skill import SLOT
from skills.core.storage import Store

MOST_EXAMPLES = 12_000
"""For each sender. Beyond it the oldest count only by their pattern."""
CACHE_BYTES = 100_000_000

# Dropping old examples means solving anew, so they go many at a time.
_DROPPED_AT_ONCE = 1000
_ENCODED_AT_ONCE = 64
NO_ENCODER = "none"


@dataclass(slots=True)
class _Mind:
    model: Model
    version: tuple[int, ...] = ()
    calibration: Calibration | None = None
    fingerprint: tuple[float, ...] = ()


@dataclass(slots=True)
class _Space:
    """All that depends on the encoder."""

    name: str
    encode: Callable[[str], Vector] | None
    phrases: Sequence[Known] = ()
    minds: OrderedDict[str, _Mind] = field(default_factory=OrderedDict)

    def features(self, text: str) -> Features:
        return features_of(text, self.encode(text[:LONGEST_TEXT]) if self.encode else None)


@dataclass(frozen=True, slots=True)
class Advice:
    opinion: Opinion
    calibration: Calibration
    encoder: str


class Learner:
    def __init__(self, database: Store, catalogue: Catalogue, *, weak: bool = True) -> None:
        """Without `weak`, only lessons and doubts count."""
        self._database = database
        self._catalogue = catalogue
        self._origins = set(Origin) - (set() if weak else {Origin.MODEL, Origin.GUESS})
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._space = self._with_phrases(_Space(NO_ENCODER, None))

    async def use(self, encoder: Encoder) -> None:
        """Switch to an encoder, once every example has its vector. Until then all works on."""
        # A text is often routed and then learned.
        space = _Space(encoder.name, lru_cache(maxsize=32)(encoder.encode))
        await asyncio.to_thread(self._with_phrases, space)
        last = 0
        while ids := await examples.without_vector(
            self._database, space.name, last, _ENCODED_AT_ONCE
        ):
            await self._load(space, ids)
            last = ids[-1]
        self._space = space

    async def advise(self, sender: str, text: str) -> Advice:
        space = self._space
        async with self._locks.setdefault(sender, asyncio.Lock()):
            features, (model, calibration) = await asyncio.gather(
                asyncio.to_thread(space.features, text), self._caught_up(space, sender)
            )
            opinion = await asyncio.to_thread(model.judge, text, features)
        return Advice(opinion, calibration, space.name)

    async def catch_up(self, sender: str) -> None:
        """Take in what was committed now, rather than at the sender's next message."""
        async with self._locks.setdefault(sender, asyncio.Lock()):
            await self._caught_up(self._space, sender)

    async def _caught_up(self, space: _Space, sender: str) -> tuple[Model, Calibration]:
        # Out of the cache meanwhile, so that a failure leaves no half-changed model in it.
        mind = space.minds.pop(sender, None) or _Mind(
            await asyncio.to_thread(Model, self._catalogue, space.phrases)
        )
        version = await examples.version(self._database, sender)
        if version != mind.version:
            await self._update(space, sender, mind.model)
            mind.version = version
        fingerprint = await guesses.fingerprint(self._database, sender, space.name)
        if mind.calibration is None or fingerprint != mind.fingerprint:
            history = await guesses.history(self._database, sender, space.name)
            mind.calibration = await asyncio.to_thread(Calibration, history)
            mind.fingerprint = fingerprint
        excess = sum(other.model.size for other in (mind, *space.minds.values())) - CACHE_BYTES
        while excess > 0 and space.minds:
            excess -= space.minds.popitem(last=False)[1].model.size
        space.minds[sender] = mind
        return mind.model, mind.calibration

    async def _update(self, space: _Space, sender: str, model: Model) -> None:
        skills = [skill.key for skill in self._catalogue]
        ids = await examples.ids_of(self._database, sender, skills, self._origins)
        surplus = max(len(ids) - MOST_EXAMPLES, 0)
        ids = ids[surplus + -surplus % _DROPPED_AT_ONCE :]
        missing = set(ids).difference(model.ids)
        new = await self._load(space, list(missing))
        # One may have been forgotten since the ids were read.
        gone = missing.difference(new)
        await asyncio.to_thread(model.become, [n for n in ids if n not in gone], new)

    async def _load(self, space: _Space, ids: Sequence[int]) -> dict[int, Known]:
        stored = await examples.with_vectors(self._database, ids, space.name)

        def with_features() -> dict[int, Known]:
            return {
                e.id: (e, space.features(e.text) if vector is None else features_of(e.text, vector))
                for e, vector in stored
            }

        known = await asyncio.to_thread(with_features)
        unsaved = ((e.id, known[e.id][1].vector) for e, vector in stored if vector is None)
        if vectors := {number: vector for number, vector in unsaved if vector is not None}:
            async with self._database.transaction() as writer:
                await examples.save_vectors(writer, space.name, vectors)
        return known

    def _with_phrases(self, space: _Space) -> _Space:
        phrases = [
            Example(origin=Origin.SKILL, text=text, skill=skill.key)
            for skill in self._catalogue
            for text in self._catalogue.phrases_of(skill)
        ]
        space.phrases = [(e, space.features(e.text.replace(SLOT, ""))) for e in phrases]
        return space
