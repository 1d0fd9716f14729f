"""A speed workload in JAX, equation for equation, with its task. Prints network-steps a second.

A trial is one jitted scan over its steps, for a batch of networks. It prints the best of the given
batch sizes, unroll factors and generators. `vote-algebra` is jax_model.py, where the eligibility
has been turned into one matrix product by hand.
"""

import argparse
import functools
import itertools
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

sys.path.insert(0, str(Path(__file__).parents[1]))
import jax_model

Trial = Callable[[Any, Array], Any]


def vote(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    angle = jax_model.angles(256)
    apart = jax_model.ring(jnp.arange(256)[:, None], jnp.arange(256), 256)
    hat = 0.325 * (7 * jnp.exp(-(apart**2) / 98) - 0.9)

    def trial(w: Array, key: Array) -> Array:
        keys = jax.random.split(key, 3)
        target = 2 * math.pi * jax.random.uniform(keys[0], (networks, 1))
        rate = 0.35 * jax.nn.sigmoid((math.pi / 256 - jax_model.ring(angle, target)) / 0.2)
        inputs = (jax.random.uniform(keys[1], (128, networks, 256)) < rate).astype(w.dtype)

        def step(state: tuple[Array, ...], now: tuple[Array, Array]) -> tuple[Any, None]:
            (trace, u, spike, count, eligibility), (x, uniform) = state, now
            trace = x + 0.9 * trace
            u = 0.9 * u + (x[:, :, None] * w).sum(1) + spike @ hat
            p = 1 - jnp.exp(-jnp.exp((u - 20) / 5))
            spike = (uniform < p).astype(w.dtype)
            eligibility += trace[:, :, None] * (spike - p)[:, None, :]
            return (trace, jnp.where(spike > 0, -5, u), spike, count + spike, eligibility), None

        zero = jnp.zeros((networks, 256))
        draws = inputs[1:], jax.random.uniform(keys[2], (127, networks, 256))
        start = inputs[0], zero, zero, zero, jnp.zeros_like(w)
        (*_, count, eligibility), _ = lax.scan(step, start, draws, unroll=unroll)
        choice = jnp.arctan2(count @ jnp.sin(angle), count @ jnp.cos(angle)) % (2 * math.pi)
        reward = jnp.exp(-2 * (jax_model.ring(choice, target[:, 0]) / math.pi) ** 2)
        return jnp.clip(w + 0.005 * reward[:, None, None] * eligibility, -1, 1)

    return trial, jnp.zeros((networks, 256, 256)), 128


def vote_algebra(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    def trial(w: Array, key: Array) -> Array:
        return jax_model.trial(jax_model.Settings(), True, unroll, w, key)[0]

    return trial, jnp.zeros((networks, 256, 256)), 128


def xor(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    signs = jnp.where(jnp.arange(60) % 2 == 0, 1.0, -1.0)[:, None], jnp.ones((60, 1))
    decay = math.exp(-1 / 20)

    def step(state: Any, now: tuple[Array, Array]) -> tuple[Any, None]:
        (potentials, spikes, traces, synapses), (pattern, uniform) = state, now
        potentials = [
            decay * u + (spike[:, :, None] * w).sum(1)
            for u, spike, (w, _) in zip(potentials, spikes, synapses, strict=False)
        ]
        on = jnp.where(jnp.arange(60) < 30, pattern % 2, pattern >= 2)
        spikes = [(y * 1.0) for y in (uniform < 0.04 * on, *(u > 16 for u in potentials))]
        potentials = [jnp.where(u > 16, 0, u) for u in potentials]
        traces = [decay * x + y for x, y in zip(traces, spikes, strict=True)]
        reward = (spikes[2] * jnp.where((pattern > 0) & (pattern < 3), 1, -1))[:, :, None]
        updated = []
        for k, (sign, (w, z)) in enumerate(zip(signs, synapses, strict=True)):
            pairing = traces[k][:, :, None] * spikes[k + 1][:, None, :]
            pairing -= spikes[k][:, :, None] * traces[k + 1][:, None, :]
            z = math.exp(-1 / 25) * z + pairing / 25
            updated.append((sign * jnp.clip(sign * (w + 0.625 * reward * z), 0, 5), z))
        return (potentials, spikes, traces, updated), None

    def trial(state: Any, key: Array) -> Any:
        keys = jax.random.split(key)
        first = jax.random.randint(keys[0], (networks, 1), 0, 4)
        patterns = (first + jnp.arange(2000)[:, None, None] // 500) % 4
        draws = patterns, jax.random.uniform(keys[1], (2000, networks, 60))
        return lax.scan(step, state, draws, unroll=unroll)[0]

    def zeros(*sizes: int) -> list[Array]:
        return [jnp.zeros((networks, size)) for size in sizes]

    weights = [
        sign * 5 * jax.random.uniform(jax.random.key(size), (networks, 60, size))
        for sign, size in zip(signs, (60, 1), strict=True)
    ]
    synapses = [(w, jnp.zeros_like(w)) for w in weights]
    return trial, (zeros(60, 1), zeros(60, 60, 1), zeros(60, 60, 1), synapses), 2000


def goal(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    def trial(drive: Array, key: Array) -> Array:
        p = jnp.exp(drive)
        count = (jax.random.uniform(key, (250, networks)) < p).sum(0)
        return drive + 0.003 * (3 - abs(count - 10)) * (count - 250 * p)

    return trial, jnp.full(networks, -5.0), 250


def assembly(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    exists = jax.random.uniform(jax.random.key(0), (100, 100)) < 0.8 * (1 - jnp.eye(100))
    rest = jnp.where(jnp.arange(100) < 25, 18.0, 14.0)

    def step(state: Any, uniform: Array) -> tuple[Any, None]:
        v, spike, trace, w = state
        v += 0.04877 * (rest - v) + (spike[:, :, None] * w).sum(1) + 4 * (uniform - 0.5)
        spike, trace = (v > 20) * 1.0, 0.951 * trace
        w = jnp.maximum(w - 0.0021 * spike[:, :, None] * trace[:, None, :], 0)
        w = exists * jnp.minimum(w + 0.002 * trace[:, :, None] * spike[:, None, :], 0.2)
        return (v * (1 - spike), spike, trace + spike, w), None

    def trial(state: Any, key: Array) -> Any:
        draws = jax.random.uniform(key, (1000, networks, 100))
        return lax.scan(step, state, draws, unroll=unroll)[0]

    cells = (jnp.zeros((networks, 100)) for _ in range(3))
    return trial, (*cells, exists * jnp.full((networks, 100, 100), 0.1)), 1000


def readout(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    exists = jax.random.uniform(jax.random.key(0), (100, 40)) < 0.8

    def trial(w: Array, key: Array) -> Array:
        def step(state: Any, now: tuple[Array, Array]) -> tuple[Any, None]:
            (trace, u, count, eligibility), (x, uniform) = state, now
            trace = 0.9 * trace + x
            u = 0.9 * u + (x[:, :, None] * w).sum(1)
            p = jax.nn.sigmoid(u - 4)
            spike = (uniform < p) * 1.0
            eligibility = 0.998 * eligibility + trace[:, :, None] * (spike - p)[:, None, :]
            return (trace, u, count + spike, eligibility), None

        keys = jax.random.split(key)
        inputs = jax.random.uniform(keys[0], (500, networks, 100)) < 0.01
        draws = inputs, jax.random.uniform(keys[1], (500, networks, 40))
        zero = jnp.zeros((networks, 40))
        start = jnp.zeros((networks, 100)), zero, zero, jnp.zeros_like(w)
        (*_, count, eligibility), _ = lax.scan(step, start, draws, unroll=unroll)
        return exists * jnp.clip(w + 0.0001 * (5 - count)[:, None, :] * eligibility, -1, 1)

    return trial, jnp.zeros((networks, 100, 40)), 500


def single(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    def step(state: Any, key: Array) -> tuple[Any, None]:
        v, g, after, before, w = state
        x = jax.random.uniform(key, (networks, 1000)) < 0.0015
        before = 0.995 * before + x
        v += 0.01 * (-74 - v - g * v)
        g = 0.98 * g + (x * w).sum(1, keepdims=True)
        spike = v > -54
        after = 0.995 * after + spike
        w = jnp.minimum(jnp.maximum(w - 0.000105 * x * after, 0) + 0.0001 * spike * before, 0.01)
        return (jnp.where(spike, -60, v), g, after, before, w), None

    def trial(state: Any, key: Array) -> Any:
        return lax.scan(step, state, jax.random.split(key, 192), unroll=unroll)[0]

    first = ((1, -60.0), (1, 0.0), (1, 0.0), (1000, 0.0), (1000, 0.005))
    return trial, tuple(jnp.full((networks, size), value, "float32") for size, value in first), 192


def eprop(networks: int, unroll: int) -> tuple[Trial, Any, int]:
    """The inputs and the hidden cells share one matrix."""
    feedback = jax.random.normal(jax.random.key(0), (networks, 64)) / 8

    def trial(weights: tuple[Array, Array], key: Array) -> tuple[Array, Array]:
        w, out = weights

        def step(state: Any, now: tuple[Array, Array]) -> tuple[Any, None]:
            (v, spike, trace, output, out, eligibility, gradient), (x, target) = state, now
            senders = jnp.concatenate([x, spike], 1)
            v = 0.95 * v + (senders[:, :, None] * w).sum(1) - spike
            trace, spike = 0.95 * trace + senders, (v > 1) * 1.0
            slope = 0.3 * jnp.maximum(1 - abs(v - 1), 0)
            output = 0.95 * output + (out * spike).sum(1, keepdims=True)
            out -= 1e-5 * (output - target) * trace[:, 20:]
            eligibility = 0.95 * eligibility + trace[:, :, None] * slope[:, None, :]
            gradient += ((output - target) * feedback)[:, None, :] * eligibility
            return (v, spike, trace, output, out, eligibility, gradient), None

        inputs = (jax.random.uniform(key, (1000, networks, 20)) < 0.05) * 1.0
        draws = inputs, jnp.sin(2 * math.pi * jnp.arange(1000) / 500)
        cells = (jnp.zeros((networks, size)) for size in (64, 64, 84, 1))
        start = *cells, out, jnp.zeros_like(w), jnp.zeros_like(w)
        (*_, out, _, gradient), _ = lax.scan(step, start, draws, unroll=unroll)
        return w - 1e-5 * gradient, out

    w = 0.1 * jax.random.normal(jax.random.key(1), (networks, 84, 64))
    return trial, (w, -feedback), 1000


WORKLOADS = {
    build.__name__.replace("_", "-"): build
    for build in (vote, vote_algebra, xor, goal, assembly, readout, single, eprop)
}
# Batch sizes and unroll factors, around the best that were found on an H100.
CHOICES = {
    "vote": ([4096, 16384], [12, 16, 32]),
    "vote-algebra": ([16384], [16, 64]),
    "xor": ([4096, 16384], [4, 16]),
    "goal": ([1 << 20], [1]),
    "single": ([8192], [1, 4]),
    **dict.fromkeys(("assembly", "readout", "eprop"), ([8192], [4, 16])),
}


def rate(workload: str, networks: int, unroll: int, generator: str) -> float:
    trial, state, steps = WORKLOADS[workload](networks, unroll)
    trials = 16 if workload in ("vote-algebra", "goal") else 1

    @functools.partial(jax.jit, donate_argnums=0)
    def block(state: Any, key: Array) -> Any:
        return lax.scan(lambda *a: (trial(*a), None), state, jax.random.split(key, trials))[0]

    seconds = []
    for repeat in range(3):  # The first compiles.
        start = time.perf_counter()
        state = jax.block_until_ready(block(state, jax.random.key(repeat, impl=generator)))
        seconds.append(time.perf_counter() - start)
    return networks * trials * steps / min(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    for name in ("--networks", "--unroll"):
        parser.add_argument(name, type=int, nargs="+", help="by default those that suit it")
    parser.add_argument("--generator", nargs="+", default=["threefry2x32", "rbg"])
    options = parser.parse_args()
    batches, unrolls = CHOICES[options.workload]
    rates = []
    for choice in itertools.product(
        options.networks or batches, options.unroll or unrolls, options.generator
    ):
        rates.append(rate(options.workload, *choice))
        print(options.workload, *choice, f"{rates[-1]:.4g}", file=sys.stderr, flush=True)
    print(max(rates))


if __name__ == "__main__":
    main()
