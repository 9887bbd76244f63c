"""The sizes that every peer trains, and the timer."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Convolution(NamedTuple):
    input_channels: int
    output_channels: int
    kernel_size: int
    is_followed_by_pool: bool


BATCH_SIZE = 100
MEMBER_COUNT = 10
HIDDEN_WIDTH = 64
CONVOLUTIONS = [
    Convolution(1, 5, 7, False),
    Convolution(5, 5, 7, True),
    Convolution(5, 5, 5, True),
    Convolution(5, 10, 3, False),
    Convolution(10, 10, 3, False),
]

# By data set.
INPUT_SHAPES = {"0d": (2,), "2d": (1, 32, 32)}
DENSE_INPUT_WIDTHS = {"0d": 2, "2d": 360}
STEPS_PER_EPOCH = {"0d": 900, "2d": 45}


def measure_step_microseconds(
    run: Callable[[], object], step_count: int, repeat_count: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """Returns the minimum time of repeat_count calls of run, divided by step_count, after one warm-up call."""
    run()
    durations = []
    for _ in range(repeat_count):
        start = clock()
        run()
        durations.append(clock() - start)
    return round(min(durations) / step_count * 1e6, 2)
