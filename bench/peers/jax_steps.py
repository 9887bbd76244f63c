"""CPU time of one training step of one network in JAX. Run it under taskset, on one core, with the data set's name.

Prints JSON: microseconds for the fastest configuration found, ten members under vmap and scan.
"""

import json
import sys

import jax

from jax_network import apply_step, initialize_state, sample_uniform
from workload import BATCH_SIZE, INPUT_SHAPES, MEMBER_COUNT, STEPS_PER_EPOCH, measure_step_microseconds


def time_step(data_name: str) -> float:
    step_count = STEPS_PER_EPOCH[data_name]
    state = initialize_state(data_name)
    batches = sample_uniform(step_count, BATCH_SIZE, *INPUT_SHAPES[data_name]), sample_uniform(step_count, BATCH_SIZE)
    run_epoch = jax.jit(jax.vmap(lambda state, batches: jax.lax.scan(apply_step, state, batches)[0], (0, None)))
    return measure_step_microseconds(
        lambda: jax.block_until_ready(run_epoch(state, batches)), step_count * MEMBER_COUNT
    )


if __name__ == "__main__":
    print(json.dumps({"best": time_step(sys.argv[1])}))
