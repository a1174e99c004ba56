"""R's default stream of normal random numbers, so that simulated intervals equal R's after `set.seed`."""

import numpy as np

from tsplug import Array

DISCARDED = 51  # words of the seeding generator that R uses up first
STATE_WORDS = 624


def normal_draws(seed: int, count: int) -> Array:
    """`set.seed(seed); rnorm(count)`: the Mersenne Twister (Matsumoto and Nishimura 1998), inverted at 59 bits."""
    from scipy.special import ndtri

    words = []
    for _ in range(DISCARDED + STATE_WORDS):
        seed = (69069 * seed + 1) % 2**32
        words.append(seed)
    twister = np.random.MT19937(0)
    key = np.array(words[DISCARDED:], np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": STATE_WORDS}}
    high, low = twister.random_raw((count, 2)).T
    return ndtri(((high >> 5) + np.maximum(low, 0.5) / 2**32) / 2**27)
