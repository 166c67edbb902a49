"""Every sender's model, kept in step with the database.

The database is the truth and a model only its cache: before each use it catches up with whatever
was committed, by whichever process. So a rollback or a restart changes no decision.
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
from learning.similarity.features import Encoder, encoded_features, features_of
from learning.similarity.prediction import Prediction
from skills.core.registry import SkillRegistry
from skills.core.storage import Store
from skills.language.words import forget_cached_texts

if TYPE_CHECKING:
    from learning.similarity.model import EncodedExample, PhraseModel, SenderModel

MOST_EXAMPLES = 12_000
"""For each sender. Beyond it the oldest count only by their pattern."""
CACHE_BYTES = 100_000_000

# Dropping old examples means solving anew, so they go many at a time.
_DROPPED_AT_ONCE = 1000
_ENCODED_AT_ONCE = 64
NO_ENCODER = "none"


@dataclass(slots=True)
class CachedModel:
    model: "SenderModel"
    version: Version = field(default_factory=Version)
    calibration: Calibration | None = None
    size: int = 0


class EncoderState:
    """All that depends on the encoder."""

    def __init__(self, encoder: Encoder | None, registry: SkillRegistry) -> None:
        self.name = encoder.name if encoder else NO_ENCODER
        self.minds: OrderedDict[str, CachedModel] = OrderedDict()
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
        # These import scipy, which no start and no message that a rule settles should wait for.
        from learning.similarity.model import SenderModel, phrases_of

        self._phrases = self._phrases or phrases_of(self._registry, self._encoder)
        return SenderModel(self._registry, self._phrases)


@dataclass(frozen=True, slots=True)
class Advice:
    prediction: Prediction
    calibration: Calibration
    encoder: str


class Learner:
    def __init__(self, database: Store, registry: SkillRegistry, *, weak: bool = True) -> None:
        """Without `weak`, only lessons and doubts count."""
        self._database = database
        self._registry = registry
        self._origins = set(Origin) - (set() if weak else {Origin.MODEL, Origin.GUESS})
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._space = EncoderState(None, registry)
        self._catching_up: set[asyncio.Task[None]] = set()

    async def use(self, encoder: Encoder) -> None:
        """Switch to an encoder, once every example has its vector. Until then all works on."""
        space = EncoderState(encoder, self._registry)
        # Encodes the skills' phrases now, and not while a sender waits.
        await space.new_model()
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
            model, calibration = await self._caught_up(space, sender)
            prediction = await asyncio.to_thread(lambda: model.judge(text, space.features(text)))
        return Advice(prediction, calibration, space.name)

    def catch_up_soon(self, sender: str) -> None:
        """Take in what was committed while the reply goes out, not at the next message."""
        if sender in self._space.minds:
            self._begin(self._catch_up(sender))

    def forget(self, sender: str) -> None:
        """Drop what memory holds of a sender's texts. The database is left as it is."""
        self._drop(sender)
        if sender in self._locks:
            # Their model is in use, and comes back into the cache afterwards.
            self._begin(self._drop_when_free(sender))

    async def settled(self) -> None:
        """Wait for all that `catch_up_soon` and `forget` began."""
        if self._catching_up:
            await asyncio.wait(self._catching_up)

    def _begin(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._catching_up.add(task)
        task.add_done_callback(self._catching_up.discard)

    def _drop(self, sender: str) -> None:
        self._space.minds.pop(sender, None)
        self._space.features.cache_clear()
        forget_cached_texts()

    async def _drop_when_free(self, sender: str) -> None:
        async with self._locks.setdefault(sender, asyncio.Lock()):
            self._drop(sender)

    async def _catch_up(self, sender: str) -> None:
        async with self._locks.setdefault(sender, asyncio.Lock()):
            # The sender's next message tries again, and reports the fault if it lasts.
            with contextlib.suppress(Exception):
                await self._caught_up(self._space, sender)

    async def _caught_up(
        self, space: EncoderState, sender: str
    ) -> tuple["SenderModel", Calibration]:
        # Out of the cache meanwhile, so that a failure leaves no half-changed model in it.
        mind = space.minds.pop(sender, None) or CachedModel(await space.new_model())
        old, version = mind.version, await version_of(self._database, sender)
        if (version.count, version.highest) != (old.count, old.highest):
            await self._update(space, sender, mind, version)
        if mind.calibration is None or version.calibration != old.calibration:
            history = await guesses.history(self._database, sender, space.name)
            mind.calibration = await asyncio.to_thread(Calibration, history)
        mind.version, mind.size = version, mind.model.size
        excess = sum(other.size for other in (mind, *space.minds.values())) - CACHE_BYTES
        while excess > 0 and space.minds:
            excess -= space.minds.popitem(last=False)[1].size
        space.minds[sender] = mind
        return mind.model, mind.calibration

    async def _update(
        self, space: EncoderState, sender: str, mind: CachedModel, version: Version
    ) -> None:
        held, old = mind.model.ids, mind.version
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
        new = await self._load(space, missing)
        # One may have been forgotten since the ids were read. The next version shows that too.
        gone = set(missing).difference(new)
        ids = [*(held if only_added else ()), *(n for n in usable if n not in gone)]
        await asyncio.to_thread(mind.model.become, ids, new)

    async def _load(self, space: EncoderState, ids: Sequence[int]) -> dict[int, "EncodedExample"]:
        stored = await examples.with_vectors(self._database, ids, space.name)

        def with_features() -> dict[int, "EncodedExample"]:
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
