"""Networks as agents in Gymnasium's environments. This needs `pip install gymnasium`."""

import math
import operator
from typing import Any

import numpy as np
import xarray as xr
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from ._core import InputError
from ._networks import Networks


def play(
    networks: Networks,
    environments: VectorEnv[Any, Any, Any],
    episodes: int,
    *,
    learning: bool = True,
    seed: int | None = None,
    observation: str = "senses.seen",
    action: str = "task.action",
    reward: str | None = "task.reward",
    terminated: str | None = "task.terminated",
    truncated: str | None = "task.truncated",
) -> xr.Dataset:
    """Pair each network with one environment, until each has finished so many episodes.

    One trial is one decision. Before it, the named `state`s get the observation, and the reward and
    the two kinds of ending that the last action led to. After it, `action` is read. An episode's
    last observation gets a trial too, whose action is ignored, and the next trial starts a new
    episode. Networks that finish early go on until the last has. A name of None is left out.

    Returns:
        Each episode's `returns`, `length` and `truncated`, as (axes…, run, episode).
    """
    count = math.prod(networks.shape)
    if environments.num_envs != count:
        raise InputError(f"{count} networks need as many environments, not {environments.num_envs}")
    if _autoreset_mode(environments) != AutoresetMode.NEXT_STEP:
        raise InputError(
            "the environments must reset on the next step, which is Gymnasium's default"
        )
    senses = _Senses(networks, observation, environments.single_observation_space)
    motor = _Motor(networks, action, environments.single_action_space)
    names = reward, terminated, truncated
    for state in filter(None, names):
        networks[state] = np.nan_to_num(networks[state])  # Fails now, if it is no state.

    log = np.zeros((3, count, episodes))
    done, running = np.zeros(count, dtype=int), np.zeros((2, count))
    seen, _ = environments.reset(seed=None if seed is None else operator.index(seed))
    outcome: list[NDArray[Any]] = [np.zeros(count, dtype=bool)] * 3
    while True:
        senses.show(seen)
        for name, values in zip(names, outcome, strict=True):
            if name is not None:
                networks[name] = values.reshape(networks.shape)
        networks.trial(learning=learning)
        if done.min() >= episodes:
            break
        under_way = ~(outcome[1] | outcome[2])
        seen, *outcome = environments.step(motor.read())[:4]
        outcome[0] = np.where(under_way, outcome[0], 0)  # A step that only resets earns nothing.
        running += outcome[0], under_way
        ended = outcome[1] | outcome[2]
        if ended.any():
            kept = np.flatnonzero(ended & (done < episodes))
            log[:, kept, done[kept]] = *running[:, kept], (outcome[2] & ~outcome[1])[kept]
            running[:, ended] = 0
            done += ended

    dimensions = [*networks.coords, "episode"]
    returns, length, cut = log.reshape(3, *networks.shape, episodes)
    return xr.Dataset(
        {
            "returns": (dimensions, returns),
            "length": (dimensions, length.astype(int)),
            "truncated": (dimensions, cut.astype(bool)),
        },
        {**networks.coords, "episode": np.arange(episodes)},
    )


def _autoreset_mode(environments: VectorEnv[Any, Any, Any]) -> AutoresetMode:
    """The metadata comes last, since Gymnasium shares it between environments of one class."""
    inner = environments.unwrapped
    shared = inner.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
    return AutoresetMode(getattr(inner, "autoreset_mode", shared))


def _shape_for(networks: Networks, name: str, space: spaces.Space[Any]) -> tuple[int, ...]:
    """A variable has a member for each number of the space."""
    if not isinstance(
        space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
    ):
        raise InputError(
            f"{space} is no array of numbers. Flatten it with one of Gymnasium's wrappers"
        )
    shape: tuple[int, ...] = networks[name].shape
    members, needed = math.prod(shape[len(networks.shape) :]), math.prod(space.shape or ())
    if members != needed:
        raise InputError(f'{space} has {needed} numbers, but "{name}" has {members}')
    return shape


class _Senses:
    def __init__(self, networks: Networks, name: str, space: spaces.Space[Any]) -> None:
        self._networks, self._name, self._shape = networks, name, _shape_for(networks, name, space)

    def show(self, seen: NDArray[Any]) -> None:
        self._networks[self._name] = seen.reshape(self._shape)


class _Motor:
    """A Box action is clipped to its bounds. Any other must be among the choices."""

    def __init__(self, networks: Networks, name: str, space: spaces.Space[Any]) -> None:
        _shape_for(networks, name, space)
        self._networks, self._name, self._space = networks, name, space

    def read(self) -> NDArray[Any]:
        space = self._space
        values = self._networks[self._name].reshape(-1, *(space.shape or ())).astype(float)
        if not np.issubdtype(space.dtype, np.floating):
            values = np.rint(values)
        if isinstance(space, spaces.Box):
            values = np.clip(values, space.low, space.high)
            sound = np.isfinite(values)
        else:
            first = getattr(space, "start", 0)
            choices = getattr(space, "nvec", space.n if isinstance(space, spaces.Discrete) else 2)
            sound = (values >= first) & (values - first < choices)
        if not sound.all():
            raise InputError(f'"{self._name}" is {values[~sound][0]}, which is not in {space}')
        return values.astype(space.dtype)
