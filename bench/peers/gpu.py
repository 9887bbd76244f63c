"""Wall time of one training step of one network in JAX on a GPU.

Prints JSON: microseconds for each data set. Ten members share a jitted epoch, each with its own
order of the rows, which stay on the device. Products are in full float32, as deepuq's are.
"""

import json
import time

import jax

from jax_network import PyTree, apply_step, initialize_state, sample_uniform
from workload import BATCH_SIZE, INPUT_SHAPES, MEMBER_COUNT, STEPS_PER_EPOCH, measure_step_microseconds


def run_epoch(state: PyTree, key: jax.Array, x: jax.Array, y: jax.Array) -> PyTree:
    order = jax.random.permutation(key, len(y)).reshape(-1, BATCH_SIZE)
    return jax.lax.scan(lambda state, rows: apply_step(state, (x[rows], y[rows])), state, order)[0]


def time_step(data_name: str) -> float:
    step_count = STEPS_PER_EPOCH[data_name]
    state = initialize_state(data_name)
    keys = jax.random.split(jax.random.key(0), MEMBER_COUNT)
    x = sample_uniform(step_count * BATCH_SIZE, *INPUT_SHAPES[data_name])
    y = sample_uniform(step_count * BATCH_SIZE)
    run_ensemble_epoch = jax.jit(jax.vmap(run_epoch, (0, 0, None, None)))
    return measure_step_microseconds(
        lambda: jax.block_until_ready(run_ensemble_epoch(state, keys, x, y)),
        step_count * MEMBER_COUNT,
        repeat_count=5,
        clock=time.perf_counter,
    )


if __name__ == "__main__":
    jax.config.update("jax_default_matmul_precision", "highest")
    print(json.dumps({data_name: time_step(data_name) for data_name in INPUT_SHAPES}))
