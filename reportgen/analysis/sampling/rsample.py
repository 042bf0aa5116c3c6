"""R's set.seed() and sample(), for R 3.6 and later."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints

BATCH = 1 << 14


@lru_cache(maxsize=4)
def twister_state(seed: int) -> tuple[int, ...]:
    """The Mersenne Twister's 624 words, as `set.seed` fills them (R's src/main/RNG.c)."""
    state, key = seed, []
    for _ in range(50 + 625):
        state = (69069 * state + 1) % 2**32
        key.append(state)
    return tuple(key[-624:])


class Sampler:
    """R's generator after `set.seed(seed)`. Each call goes on from where the last one stopped."""

    def __init__(self, seed: int) -> None:
        self._twister = np.random.MT19937(0)
        self._twister.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(twister_state(seed), dtype=np.uint32), "pos": 624},
        }

    def sample(self, size: int, count: int | None = None) -> Ints:
        """R's `sample(size, count) - 1`.

        R draws a position among the items that are left, and moves the last of them into its place. Counted from the
        end, those moves are the row interchanges that LAPACK applies in one call.
        """
        count = size if count is None else count
        if not count:
            return np.empty(0, dtype=np.int64)
        positions = np.concatenate(list(self._draw_positions(size, size - count)))
        items = np.arange(size - 1, -1, -1, dtype=float).reshape(-1, 1)
        shuffled: Floats = scipy.linalg.lapack.dlaswp(items, size - 1 - positions, overwrite_a=True)
        return shuffled[:count, 0].astype(np.int64)

    def _draw_positions(self, left: int, end: int) -> Iterator[Ints]:
        """Draw a position below `left`, then one below `left - 1`, and so on until only `end` items are left."""
        while left > end:
            # R draws numbers of this many bits until one is small enough. Drawing no more of them than could be
            # needed leaves the generator where R's would be.
            bits = (left - 1).bit_length()
            count = min(left - max(end, 2**bits // 2), BATCH)
            words = self._twister.random_raw((count, bits // 16 + 1)).view(np.int64) >> 16
            joined = words[:, 0] if bits < 16 else words[:, 0] << 16 | words[:, 1]
            positions = keep_small_enough(joined & (2**bits - 1), left)
            left -= len(positions)
            yield positions


def keep_small_enough(candidates: Ints, left: int) -> Ints:
    """Keep the candidates that are below `left`, which falls by one each time that one is kept.

    A plain loop would be slow. Most candidates are so small that they pass even if all the earlier ones are kept, so
    those are kept at once. Only the doubtful ones are then taken in turn.
    """
    is_kept = candidates <= left - len(candidates)
    # Had no doubtful one been kept, the limit at each place would be `left` less the sure ones before it. A candidate's
    # room is how far it lies under that limit, and each doubtful one that is kept before it uses up one of that room.
    limit = left - is_kept.cumsum()
    room = limit - candidates
    doubtful, taken = np.flatnonzero(~is_kept & (room > 0)), list[int]()
    for place, spare in zip(doubtful.tolist(), room[doubtful].tolist(), strict=True):
        if spare > len(taken):
            taken.append(place)
    is_kept[taken] = True
    return candidates.compress(is_kept)
