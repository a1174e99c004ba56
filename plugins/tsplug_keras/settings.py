"""What identifies a traced network and a traced training step. No engine is needed to make or compare these."""

from typing import Any, NamedTuple

MAX_UNROLLED_STEPS = 6


class Shapes(NamedTuple):
    """Of one sample."""

    inputs: tuple[int, ...]
    outputs: tuple[int, int]  # (horizon, targets)


class TrainerConfig(NamedTuple):
    """The learning rate is a variable, so it is not part of this."""

    optimizer: str
    optimizer_options: tuple[tuple[str, float], ...]
    loss: Any
    batch_size: int
