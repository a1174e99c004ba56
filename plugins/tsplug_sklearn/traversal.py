"""The kernel that walks down a forest's trees."""

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import kernel


@kernel
def summed_leaves(
    roots: NDArray[np.int64], nodes: NDArray[np.int64], thresholds: Array, values: Array, inputs: NDArray[np.float32]
) -> Array:
    sums = np.zeros((len(inputs), values.shape[1]))
    for root in roots:
        for sample in range(len(inputs)):
            node = root
            while nodes[node, 0] >= 0:
                node = nodes[node, 1] if inputs[sample, nodes[node, 0]] <= thresholds[node] else nodes[node, 2]
            for output in range(values.shape[1]):
                sums[sample, output] += values[nodes[node, 1], output]
    return sums
