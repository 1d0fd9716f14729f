"""The ring task in JAX: what a researcher would otherwise write.

A block of trials is one jitted scan over a batch of networks. The drive and the eligibility are
batched matrix products, the time loop is an unrolled scan, and all of a trial's random numbers are
drawn at once. The democratic network skips the lateral product.
"""

import functools
import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax import Array, lax


@dataclass(frozen=True)
class Settings:
    """Spikevote's keys, with underscores for dots."""

    protocol_learning_trials: int = 512
    protocol_test_trials: int = 128
    trial_duration_ms: int = 128
    input_cells: int = 256
    input_overlap_rad: float = 0.2
    neuron_cells: int = 256
    neuron_resets: bool = True
    lateral_strength: float = 0.325
    lateral_width_cells: float = 7
    reward_shape: str = "gaussian"
    reward_width_rad: float = math.pi / 2
    learning_rate: float = 0.005
    learning_baseline: float = 0
    learning_noise_mv: float = 0
    task_target: str = "random"


# The other keys are at their defaults, with dt = 1 ms.
DECAY, INPUT_RATE, THRESHOLD_MV, SOFTNESS_MV, RESET_MV = 0.9, 0.35, 20.0, 5.0, -5.0


def settings_from(overrides: Iterable[str]) -> Settings:
    """Read KEY=VALUE words, as `spikevote run --set` takes them."""
    values = {}
    for key, text in (word.split("=") for word in overrides):
        is_word = text.isalpha() and text not in ("true", "false")
        values[key.replace(".", "_")] = text if is_word else tomllib.loads(f"v = {text}")["v"]
    return Settings(**values)  # type: ignore[arg-type]


def ring(a: Array, b: Array, turn: float = 2 * math.pi) -> Array:
    apart = jnp.abs(a - b)
    return jnp.minimum(apart, turn - apart)


def angles(cells: int) -> Array:
    return 2 * math.pi * jnp.arange(cells) / cells


def integrate(s: Settings, unroll: int, drive: Array, uniforms: Array) -> tuple[Array, Array]:
    """Spike counts as [network, cell], and Y - P as [step - 1, network, cell]."""
    cells = jnp.arange(s.neuron_cells)
    distance = ring(cells[:, None], cells, s.neuron_cells)
    hat = s.lateral_strength * (7 * jnp.exp(-0.5 * (distance / s.lateral_width_cells) ** 2) - 0.9)

    def step(state: tuple[Array, ...], now: tuple[Array, Array]) -> tuple[tuple[Array, ...], Array]:
        (u, y, counts), (input_mv, uniform) = state, now
        u = DECAY * u + input_mv + (y @ hat if s.lateral_strength else 0)
        p = -jnp.expm1(-jnp.exp((u - THRESHOLD_MV) / SOFTNESS_MV))
        y = (uniform < p).astype(u.dtype)
        return (jnp.where(y > 0, RESET_MV, u) if s.neuron_resets else u, y, counts + y), y - p

    rest = jnp.zeros(drive.shape[1:])
    (_, _, counts), surprise = lax.scan(step, (rest,) * 3, (drive, uniforms), unroll=unroll)
    return counts, surprise


def trial(s: Settings, learn: bool, unroll: int, weights: Array, key: Array) -> tuple[Array, Array]:
    """One trial of every network. `weights` is [network, input cell, action cell]."""
    networks, steps = weights.shape[0], s.trial_duration_ms
    keys = jax.random.split(key, 5)
    target = 2 * math.pi * jax.random.uniform(keys[0], (networks,))
    if s.task_target == "fixed":
        target = jnp.full_like(target, math.pi)
    distance = ring(angles(s.input_cells), target[:, None]) - math.pi / s.input_cells
    rates = INPUT_RATE * jax.nn.sigmoid(-distance / s.input_overlap_rad)
    x = (jax.random.uniform(keys[1], (steps, *rates.shape)) < rates).astype(weights.dtype)

    drive = jnp.einsum("tbj,bji->tbi", x[1:], weights)
    counts, surprise = integrate(s, unroll, drive, jax.random.uniform(keys[2], drive.shape))

    preferred = angles(s.neuron_cells)
    sin, cos = (counts * jnp.sin(preferred)).sum(1), (counts * jnp.cos(preferred)).sum(1)
    decided = jnp.hypot(sin, cos) > 1e-6 * counts.sum(1)
    guess = 2 * math.pi * jax.random.uniform(keys[3], (networks,))
    error = ring(jnp.where(decided, jnp.arctan2(sin, cos) % (2 * math.pi), guess), target)
    widths = error / s.reward_width_rad
    reward = jnp.exp(-0.5 * widths**2) if s.reward_shape == "gaussian" else 1.0 * (widths < 1)
    if not learn:
        return weights, reward

    lag = jnp.arange(1, steps)[:, None] - jnp.arange(steps)
    traces = jnp.einsum("ts,sbj->tbj", jnp.where(lag >= 0, DECAY ** jnp.abs(lag), 0), x)
    gain = s.learning_rate * (reward - s.learning_baseline)
    change = gain[:, None, None] * jnp.einsum("tbj,tbi->bji", traces, surprise)
    weights = jnp.clip(weights + change, -1, 1)
    if s.learning_noise_mv:
        noise = s.learning_noise_mv * (jax.random.uniform(keys[4], weights.shape) - 0.25)
        weights = jnp.clip(weights + noise, -1, 1)
    return weights, reward


@functools.partial(jax.jit, static_argnums=(0, 1, 2), donate_argnums=3)
def block(s: Settings, learn: bool, unroll: int, weights: Array, key: Array) -> tuple[Array, Array]:
    """A learning block or a test. Returns the weights and each network's mean reward."""
    trials = s.protocol_learning_trials if learn else s.protocol_test_trials
    step = functools.partial(trial, s, learn, unroll)
    weights, rewards = lax.scan(step, weights, jax.random.split(key, trials))
    return weights, rewards.mean(0)


def initial_weights(s: Settings, networks: int) -> Array:
    return jnp.zeros((networks, s.input_cells, s.neuron_cells))


def learning_curves(s: Settings, networks: int, blocks: int) -> Array:
    """The test reward as [block, network]."""
    weights = initial_weights(s, networks)
    curve = []
    for index, (test_key, learn_key) in enumerate(
        jax.random.split(jax.random.key(1), (blocks + 1, 2))
    ):
        weights, reward = block(s, False, 4, weights, test_key)
        curve.append(reward)
        if index < blocks:
            weights, _ = block(s, True, 4, weights, learn_key)
    return jnp.stack(curve)
