"""The `Learner`, which caches each sender's model and keeps it in step with the database.

A model is only a cache of the database: before each use it catches up with whatever any process has
committed. So a rollback or a restart changes no decision.
"""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from learning.similarity import examples, guesses
from learning.similarity.calibration import Calibration
from learning.similarity.examples import Origin, Version, version_of
from learning.similarity.features import encoded_features, features_of
from learning.similarity.prediction import Prediction
from skills.core.encoder import Encoder
from skills.core.registry import SkillRegistry
from skills.core.storage import Store
from skills.language.words import forget_cached_texts

if TYPE_CHECKING:
    from learning.similarity.model import EncodedExample, PhraseModel, SenderModel

MOST_EXAMPLES = 12_000
"""The most examples in a sender's model. Older ones are matched only by their pattern."""
CACHE_BYTES = 100_000_000
NO_ENCODER = "none"

# Dropping old examples means solving anew, so many are dropped at a time.
_DROPPED_AT_ONCE = 1000
_ENCODED_AT_ONCE = 64


@dataclass(slots=True)
class CachedModel:
    """A sender's model and calibration, with the database version that they reflect."""

    model: "SenderModel"
    version: Version = field(default_factory=Version)
    calibration: Calibration | None = None
    size: int = 0


class EncoderState:
    """Everything that depends on the encoder: the cached models, features and phrase model."""

    def __init__(self, encoder: Encoder | None, registry: SkillRegistry) -> None:
        self.name = encoder.name if encoder else NO_ENCODER
        self.models: OrderedDict[str, CachedModel] = OrderedDict()
        # A text is often routed and then learned.
        self.features = lru_cache(maxsize=32)(partial(encoded_features, encoder=encoder))
        self._encoder = encoder
        self._registry = registry
        self._phrases: PhraseModel | None = None
        self._solving = asyncio.Lock()

    async def new_model(self) -> "SenderModel":
        async with self._solving:
            return await asyncio.to_thread(self._new_model)

    def _new_model(self) -> "SenderModel":
        # Imported late: neither start-up nor a message that a rule handles should wait for scipy.
        from learning.similarity.model import SenderModel, phrases_of

        self._phrases = self._phrases or phrases_of(self._registry, self._encoder)
        return SenderModel(self._registry, self._phrases)


@dataclass(frozen=True, slots=True)
class Advice:
    """A prediction, with the calibration and the encoder's name needed to assess it."""

    prediction: Prediction
    calibration: Calibration
    encoder: str


class Learner:
    """Predicts the skill for a sender's text from that sender's examples."""

    def __init__(self, database: Store, registry: SkillRegistry, *, weak: bool = True) -> None:
        """If `weak` is false, only lessons and doubts are used as examples."""
        self._database = database
        self._registry = registry
        self._origins = set(Origin) - (set() if weak else {Origin.MODEL, Origin.GUESS})
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._state = EncoderState(None, registry)
        self._tasks: set[asyncio.Task[None]] = set()

    async def use(self, encoder: Encoder) -> None:
        """Switch to an encoder once every example has its vector. Until then, use the old one."""
        state = EncoderState(encoder, self._registry)
        # Encodes the skills' phrases now, and not while a sender waits.
        await state.new_model()
        last = 0
        while ids := await examples.without_vector(
            self._database, state.name, last, _ENCODED_AT_ONCE
        ):
            await self._load(state, ids)
            last = ids[-1]
        self._state = state

    async def advise(self, sender: str, text: str) -> Advice:
        state = self._state
        async with self._locks.setdefault(sender, asyncio.Lock()):
            model, calibration = await self._caught_up(state, sender)
            prediction = await asyncio.to_thread(lambda: model.predict(text, state.features(text)))
        return Advice(prediction, calibration, state.name)

    def catch_up_soon(self, sender: str) -> None:
        """Update a cached model in the background, so that the next message need not wait."""
        if sender in self._state.models:
            self._start_task(self._catch_up(sender))

    def forget(self, sender: str) -> None:
        """Remove a sender's texts from memory. The database is not changed."""
        self._drop(sender)
        if sender in self._locks:
            # Their model is in use, and comes back into the cache afterwards.
            self._start_task(self._drop_when_free(sender))

    async def settled(self) -> None:
        """Wait for the background tasks that `catch_up_soon` and `forget` started."""
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _start_task(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _drop(self, sender: str) -> None:
        self._state.models.pop(sender, None)
        self._state.features.cache_clear()
        forget_cached_texts()

    async def _drop_when_free(self, sender: str) -> None:
        async with self._locks.setdefault(sender, asyncio.Lock()):
            self._drop(sender)

    async def _catch_up(self, sender: str) -> None:
        async with self._locks.setdefault(sender, asyncio.Lock()):
            # The sender's next message tries again, and reports the fault if it lasts.
            with contextlib.suppress(Exception):
                await self._caught_up(self._state, sender)

    async def _caught_up(
        self, state: EncoderState, sender: str
    ) -> tuple["SenderModel", Calibration]:
        # Taken out of the cache during the update, so that a failure leaves no half-changed model.
        cached = state.models.pop(sender, None) or CachedModel(await state.new_model())
        old, version = cached.version, await version_of(self._database, sender)
        if (version.count, version.highest) != (old.count, old.highest):
            await self._update(state, sender, cached, version)
        if cached.calibration is None or version.calibration != old.calibration:
            history = await guesses.history(self._database, sender, state.name)
            cached.calibration = await asyncio.to_thread(Calibration, history)
        cached.version, cached.size = version, cached.model.size
        excess = sum(other.size for other in (cached, *state.models.values())) - CACHE_BYTES
        while excess > 0 and state.models:
            excess -= state.models.popitem(last=False)[1].size
        state.models[sender] = cached
        return cached.model, cached.calibration

    async def _update(
        self, state: EncoderState, sender: str, cached: CachedModel, version: Version
    ) -> None:
        held, old = cached.model.ids, cached.version
        kinds = await examples.kinds_of(self._database, sender, old.highest, version.highest)
        only_added = old.count + len(kinds) == version.count <= MOST_EXAMPLES
        if not only_added:
            kinds = await examples.kinds_of(self._database, sender, 0, version.highest)
        usable = [
            number
            for number, origin, skill in kinds
            if origin in self._origins and (skill is None or self._registry.get(skill))
        ]
        surplus = max(len(usable) - MOST_EXAMPLES, 0)
        usable = usable[surplus + -surplus % _DROPPED_AT_ONCE :]
        missing = usable if only_added else list(set(usable).difference(held))
        new = await self._load(state, missing)
        # One may have been forgotten since the ids were read. The next version shows that too.
        gone = set(missing).difference(new)
        ids = [*(held if only_added else ()), *(n for n in usable if n not in gone)]
        await asyncio.to_thread(cached.model.set_examples, ids, new)

    async def _load(self, state: EncoderState, ids: Sequence[int]) -> dict[int, "EncodedExample"]:
        stored = await examples.with_vectors(self._database, ids, state.name)

        def with_features() -> dict[int, "EncodedExample"]:
            return {
                e.id: (e, state.features(e.text) if vector is None else features_of(e.text, vector))
                for e, vector in stored
            }

        known = await asyncio.to_thread(with_features)
        unsaved = ((e.id, known[e.id][1].vector) for e, vector in stored if vector is None)
        if vectors := {number: vector for number, vector in unsaved if vector is not None}:
            async with self._database.transaction() as writer:
                await examples.save_vectors(writer, state.name, vectors)
        return known
