"""R's set.seed() and sample(), for R 3.6 and later."""

from functools import lru_cache

import numpy as np

from reportgen.analysis.common import Ints

BATCH = 1 << 16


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
        """R's `sample(size, count) - 1`."""
        drawn = np.arange(size, dtype=np.int32)
        pool, left = drawn.data, size
        end = 0 if count is None else size - count
        while left > end:
            bits = (left - 1).bit_length()
            # R draws numbers of this many bits until one is small enough. Drawing no more of them than could be
            # needed leaves the generator where R's would be.
            for index in self._candidates(bits, min(left - max(end, 2**bits // 2), BATCH)):
                if index < left:
                    left -= 1
                    pool[index], pool[left] = pool[left], pool[index]
        return drawn[end:][::-1].astype(np.int64)

    def _candidates(self, bits: int, count: int) -> list[int]:
        words = self._twister.random_raw((count, bits // 16 + 1)) >> 16
        joined = words[:, 0] if bits < 16 else words[:, 0] << 16 | words[:, 1]
        candidates: list[int] = (joined & (2**bits - 1)).tolist()
        return candidates
