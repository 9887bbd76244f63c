"""CPU time of one training step of one network in PyTorch. Run it under taskset, on one core, with the data set's name.

Prints JSON: microseconds for each configuration.

plain   As the paper's package uses it: one network at a time, fed by a DataLoader.
best    Only for 2d, the fastest configuration found: ten members in grouped channels-last convolutions, and fused Adam.
"""

import json
import sys
from collections.abc import Iterable
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from workload import (
    BATCH_SIZE,
    CONVOLUTIONS,
    DENSE_INPUT_WIDTHS,
    HIDDEN_WIDTH,
    INPUT_SHAPES,
    MEMBER_COUNT,
    measure_step_microseconds,
)

PLAIN_STEP_COUNTS = {"0d": 900, "2d": 20}
GROUPED_STEP_COUNT = 4


def build_network(data_name: str, member_count: int) -> nn.Module:
    """Members share the dense layers' weights, which biases the comparison slightly toward PyTorch."""
    layers: list[nn.Module] = []
    if data_name == "2d":
        for index, (inputs, outputs, size, is_followed_by_pool) in enumerate(CONVOLUTIONS):
            group_count = member_count if index > 0 else 1
            layers += [nn.Conv2d(inputs * group_count, outputs * member_count, size, padding=1, groups=group_count)]
            layers += [nn.ReLU(), nn.AvgPool2d(2, 2, 1)] if is_followed_by_pool else [nn.ReLU()]
    input_width = DENSE_INPUT_WIDTHS[data_name]
    layers += [nn.Flatten(), nn.Unflatten(1, (member_count, input_width))]
    layers += [nn.Linear(input_width, HIDDEN_WIDTH), nn.ReLU(), nn.Linear(HIDDEN_WIDTH, HIDDEN_WIDTH), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(HIDDEN_WIDTH, 2))


def time_step(data_name: str, step_count: int, is_grouped: bool) -> float:
    member_count = MEMBER_COUNT if is_grouped else 1
    network = build_network(data_name, member_count)
    x = torch.rand(step_count * BATCH_SIZE, *INPUT_SHAPES[data_name])
    y = torch.rand(step_count * BATCH_SIZE, 1)
    batches: Iterable[Any]
    if is_grouped:
        network = network.to(memory_format=torch.channels_last)
        batches = list(zip(x.to(memory_format=torch.channels_last).split(BATCH_SIZE), y.split(BATCH_SIZE)))
    else:
        batches = DataLoader(TensorDataset(x, y), batch_size=BATCH_SIZE, shuffle=True)
    optimizer = torch.optim.Adam(network.parameters(), 1e-4, fused=is_grouped)

    def run_epoch() -> None:
        for inputs, target in batches:
            output = network(inputs)
            variance = nn.functional.softplus(output[..., 1])
            nll = 0.5 * ((target - output[..., 0]) ** 2 / variance + variance.log())
            loss = (nll * variance.detach().sqrt()).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    return measure_step_microseconds(run_epoch, step_count * member_count)


def main(data_name: str) -> None:
    torch.set_num_threads(1)
    times = {"plain": time_step(data_name, PLAIN_STEP_COUNTS[data_name], is_grouped=False)}
    if data_name == "2d":
        times["best"] = time_step(data_name, GROUPED_STEP_COUNT, is_grouped=True)
    print(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1])
