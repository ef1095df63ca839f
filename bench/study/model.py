"""A cost model of one solve on many GPUs: measured kernels, counted messages, an assumed network.

Each GPU keeps the local shape that was measured, and their number is a power of two.
"""

import math
from dataclasses import dataclass

from results import Row

GPU_COUNTS = tuple(2**k for k in range(3, 13))
REQUEST_BYTES, REPLY_BYTES, EDGE_BYTES = 48, 16, 16


@dataclass(frozen=True)
class Network:
    latency_us: float = 5
    message_us: float = 1  # the least time between two messages of a rank
    bandwidth_gb_s: float = 25  # per GPU, without contention


def messages(exchange: str, ranks: int) -> int:
    doublings = ranks.bit_length() - 1
    return {"alltoallv": 2 * (ranks - 1), "tree": 2 * doublings, "neighbour": 2}[exchange]


def sent_bytes(exchange: str, ranks: int, lines: int) -> float:
    if exchange == "neighbour":
        return 2 * lines * EDGE_BYTES
    return lines * (ranks - 1) / ranks * (REQUEST_BYTES + REPLY_BYTES)


def predict_ms(measured: Row, ranks: int, network: Network) -> float:
    """`measured` is a solve with --distributed on one rank. Its phases include their fences."""
    exchange = measured["exchange"]
    latency = network.latency_us / 1e3
    doublings = math.log2(ranks)
    vote = doublings * latency
    reduce = measured.number("reduce_ms")
    reduced_solve = measured.number("reduced_solve_ms")
    if exchange == "neighbour":
        # The vote must wait for the decay test.
        opening, waits = reduce + vote, 1.0
    elif exchange == "alltoallv":
        opening, waits = max(reduce, vote), 2.0
    else:
        opening, waits = max(reduce, vote), 2 * doublings
        # Each round has half the records of the one before, and sweeps them twice.
        launch = measured.number("empty_kernel_ms")
        reduced_solve = 4 * max(reduced_solve - launch, 0) + (waits - 1) * launch
    wire = (
        waits * latency
        + messages(exchange, ranks) * network.message_us / 1e3
        + sent_bytes(exchange, ranks, int(measured["lines"])) / network.bandwidth_gb_s / 1e6
    )
    return opening + wire + reduced_solve + measured.number("reconstruct_ms")
