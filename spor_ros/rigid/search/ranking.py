"""Picking the best few of many scores, in linear time."""

import numpy as np

from ...core.jit import f32, kernel

BUCKETS = 512


@kernel
def strongest(values: np.ndarray, count: int, floor: float) -> np.ndarray:
    """Indices of up to `count` of the largest values above `floor`, best first to one part in BUCKETS."""
    passed = np.empty(len(values) + 1, np.uint32)
    found, top = 0, f32(floor)
    for i in range(len(values)):
        passed[found] = i
        found += values[i] > floor
        top = max(top, values[i])

    scale = f32((BUCKETS - 1) / (top - floor + 1e-6))
    starts = np.zeros(BUCKETS + 1, np.int32)
    for n in range(found):
        starts[np.uint32((top - values[passed[n]]) * scale) + np.uint32(1)] += 1
    for bucket in range(BUCKETS):
        starts[bucket + 1] += starts[bucket]

    order = np.empty(min(count, found) + 1, np.int64)
    spare = len(order) - 1  # the losers are all written here, which is cheaper than a branch
    for n in range(found):
        slot = np.uint32((top - values[passed[n]]) * scale)
        order[np.uint32(min(starts[slot], spare))] = passed[n]
        starts[slot] += 1
    return order[:spare]
