"""The walks over ARMA orders of Hyndman and Khandakar (2008), whatever scores a candidate."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

_PAIR_MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
_MOVES = [(0, 0, *move) for move in _PAIR_MOVES] + [(*move, 0, 0) for move in _PAIR_MOVES]


class Choice(NamedTuple):
    p: int
    q: int
    P: int
    Q: int
    constant: bool


def stepwise(improves: Callable[..., Choice | None], start: Choice, largest: Choice, budget: int) -> bool:
    """Move to the first neighbour that `improves` on the best so far, until none does or the budget is spent.

    Returns whether the walk came to its own end.
    """
    p, q, P, Q = (min(1, order) for order in largest[:4])
    constant = largest.constant
    openers = [start, Choice(0, 0, 0, 0, constant)]
    openers += [Choice(p, 0, P, 0, constant)] * bool(p or P) + [Choice(0, q, 0, Q, constant)] * bool(q or Q)
    openers += [Choice(0, 0, 0, 0, False)] * constant
    here = (improves(*openers) or start)._replace(constant=constant)  # R walks on with the constant even if it lost
    tried, spent = set(openers), len(openers)
    while True:
        for neighbour in _neighbours(here, largest):
            if neighbour in tried:
                continue
            if spent >= budget:
                return False
            tried.add(neighbour)
            spent += 1
            if improves(neighbour):
                here = neighbour
                break
        else:
            return True


def exhaustive(largest: Choice, most_terms: int) -> Iterator[Choice]:
    orders = (range(min(order, most_terms) + 1) for order in largest[:4])
    for p, q, P, Q, constant in product(*orders, range(largest.constant + 1)):
        if p + q + P + Q <= most_terms:
            yield Choice(p, q, P, Q, bool(constant))


def _neighbours(here: Choice, largest: Choice) -> Iterator[Choice]:
    for move_p, move_q, move_P, move_Q in _MOVES:
        p, q, P, Q = here.p + move_p, here.q + move_q, here.P + move_P, here.Q + move_Q
        if 0 <= p <= largest.p and 0 <= q <= largest.q and 0 <= P <= largest.P and 0 <= Q <= largest.Q:
            yield Choice(p, q, P, Q, here.constant)
    if largest.constant:
        yield here._replace(constant=not here.constant)
