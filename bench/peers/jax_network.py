"""The paper's networks, loss and Adam step in JAX."""

from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp

from workload import BATCH_SIZE, CONVOLUTIONS, DENSE_INPUT_WIDTHS, HIDDEN_WIDTH, MEMBER_COUNT

PyTree = Any  # Nested lists and tuples of arrays.


def sample_uniform(*shape: int) -> jax.Array:
    return jax.random.uniform(jax.random.key(len(shape)), shape, minval=-0.1, maxval=0.1)


def compute_loss(weights: PyTree, x: jax.Array, y: jax.Array) -> jax.Array:
    convolution_weights, dense_weights = weights
    padding = ((1, 1), (1, 1))
    pool_window = (1, 1, 2, 2)
    for (kernel, bias), layer in zip(convolution_weights, CONVOLUTIONS):
        x = jax.nn.relu(jax.lax.conv_general_dilated(x, kernel, (1, 1), padding) + bias[:, None, None])
        if layer.is_followed_by_pool:
            x = jax.lax.reduce_window(x, 0.0, jax.lax.add, pool_window, pool_window, ((0, 0), (0, 0), *padding)) / 4
    x = x.reshape(BATCH_SIZE, -1)
    for matrix, bias in dense_weights[:-1]:
        x = jax.nn.relu(x @ matrix + bias)
    output = x @ dense_weights[-1][0] + dense_weights[-1][1]
    variance = jax.nn.softplus(output[:, 1])
    nll = 0.5 * ((y - output[:, 0]) ** 2 / variance + jnp.log(variance))
    return jnp.mean(nll * jax.lax.stop_gradient(jnp.sqrt(variance)))


def initialize_state(data_name: str) -> PyTree:
    """Returns every member's weights, and Adam's two moments."""
    convolution_weights = [
        (sample_uniform(MEMBER_COUNT, outputs, inputs, size, size), sample_uniform(MEMBER_COUNT, outputs))
        for inputs, outputs, size, _ in CONVOLUTIONS
        if data_name == "2d"
    ]
    dense_weights = [
        (sample_uniform(MEMBER_COUNT, inputs, outputs), sample_uniform(MEMBER_COUNT, outputs))
        for inputs, outputs in pairwise((DENSE_INPUT_WIDTHS[data_name], HIDDEN_WIDTH, HIDDEN_WIDTH, 2))
    ]
    weights = convolution_weights, dense_weights
    zeros = jax.tree.map(jnp.zeros_like, weights)
    return weights, zeros, zeros


def apply_step(state: PyTree, batch: PyTree) -> tuple[PyTree, None]:
    weights, first_moments, second_moments = state
    gradients = jax.grad(compute_loss)(weights, *batch)
    first_moments = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first_moments, gradients)
    second_moments = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, second_moments, gradients)
    weights = jax.tree.map(lambda w, m, v: w - 1e-4 * m / (jnp.sqrt(v) + 1e-8), weights, first_moments, second_moments)
    return (weights, first_moments, second_moments), None
