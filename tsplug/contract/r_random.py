"""R's random numbers after `set.seed`, under its default generators."""

import numpy as np
from numpy.typing import NDArray

from tsplug import checks
from tsplug.contract.history import Array

DISCARDED = 51  # words of the seeding generator that R uses up first
STATE_WORDS = 624


class RRandom:
    """One stream of the Mersenne Twister (Matsumoto and Nishimura 1998). Each call goes on where the last stopped."""

    def __init__(self, seed: int) -> None:
        word, words = checks.whole_number("seed", seed, -(2**31) + 1, 2**31 - 1), []
        for _ in range(DISCARDED + STATE_WORDS):
            word = (69069 * word + 1) % 2**32
            words.append(word)
        self._twister = np.random.MT19937(0)
        key = np.array(words[DISCARDED:], np.uint32)
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": STATE_WORDS}}

    def runif(self, n: int, low: float = 0, high: float = 1) -> Array:
        return low + (high - low) * _uniform(self._words(n))

    def rnorm(self, n: int, sd: float = 1) -> Array:
        """By inversion of a uniform value of 59 bits."""
        from scipy.special import ndtri

        words = self._words(2 * n)
        return sd * ndtri(((words[::2] >> 5) + _uniform(words[1::2])) / 2**27)

    def sample(self, n: int, size: int) -> NDArray[np.int64]:
        """`sample.int(n, size, replace = TRUE) - 1`: numbers of just enough bits, with those past `n` rejected."""
        bits = (int(n) - 1).bit_length()
        pieces, drawn = bits // 16 + 1, [np.empty(0, np.int64)]
        while size:
            tries = np.zeros(size, np.int64)
            for piece in self._words(size * pieces).reshape(size, pieces).T:
                tries = tries << 16 | piece >> 16
            tries &= 2**bits - 1
            drawn.append(tries[tries < n])
            size -= len(drawn[-1])
        return np.concatenate(drawn)

    def _words(self, n: int) -> NDArray[np.int64]:
        return np.asarray(self._twister.random_raw(n)).view(np.int64)


def _uniform(words: NDArray[np.int64]) -> Array:
    return np.maximum(words, 0.5) / 2**32
