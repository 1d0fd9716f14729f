"""Networks in Gymnasium's environments."""

import gymnasium
import numpy as np
import pytest
from command import ROOT

import spikevote
from spikevote.gym import play

# It pushes by a fixed amount, and counts what it is told.
COUNTER = spikevote.Model("""
    shared task:
        parameter push = 1
        constant action = push
        state reward = 0
        state terminated = 0
        state truncated = 0
    population senses:
        parameter cells = 4
        state seen = 0
    population told:
        parameter cells = 3
        state total = 0
    step 1 ms:
        told:
            total += task.reward if i == 0 else task.terminated if i == 1 else task.truncated
    trial:
        run 1 ms
""")


@pytest.mark.parametrize(("limit", "cut"), [(5, True), (500, False)])
def test_episodes_are_those_of_a_plain_loop(limit, cut):
    networks = spikevote.Networks({"model": COUNTER, "runs": 1})
    found = play(
        networks, gymnasium.make_vec("CartPole-v1", 1, "sync", max_episode_steps=limit), 3, seed=4
    )
    pole, lengths = gymnasium.make("CartPole-v1", max_episode_steps=limit), []
    for seed in (4, None, None):
        pole.reset(seed=seed)
        lengths.append(1)
        while not any((outcome := pole.step(1))[2:4]):
            lengths[-1] += 1
    assert found.returns.values.tolist() == found.length.values.tolist() == [lengths]
    assert (found.truncated == cut).all()
    assert networks["told.total"].tolist() == [[sum(lengths), 3 * (not cut), 3 * cut]]
    np.testing.assert_equal(networks["senses.seen"][0], outcome[0])


def test_continuous_actions_are_clipped_and_the_sweep_is_kept():
    study = {"model": COUNTER, "runs": 1, "senses.cells": 2, "sweep": {"task.push": [0.5, 7]}}
    cars = gymnasium.make_vec("MountainCarContinuous-v0", 2, max_episode_steps=10)
    returns = play(spikevote.Networks(study), cars, 2).returns
    assert returns.dims == ("task_push", "run", "episode")
    np.testing.assert_allclose(returns.mean(["run", "episode"]), [-0.25, -1], rtol=1e-6)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"runs": 3}, "3 networks need as many"),
        ({"senses.cells": 5}, "has 4 numbers"),
        ({"task.push": 2}, "is 2.0, which is not in Discrete"),
    ],
)
def test_a_mismatch_is_refused(keys, message):
    networks = spikevote.Networks({"model": COUNTER, "runs": 2, **keys})
    with pytest.raises(spikevote.InputError, match=message):
        play(networks, gymnasium.make_vec("CartPole-v1", 2), 1)


@pytest.mark.parametrize("learning", [True, False])
def test_the_example_learns_cartpole_only_with_its_rule(learning):
    agents = spikevote.Networks(ROOT / "examples/cartpole/agent.model", set={"runs": 8})
    returns = play(
        agents, gymnasium.make_vec("CartPole-v1", 8), 150, learning=learning, seed=1
    ).returns
    last = returns.isel(episode=slice(-50, None)).median()
    assert last >= 195 if learning else last < 40


def test_a_step_that_only_resets_earns_nothing():
    networks = spikevote.Networks({"model": COUNTER, "runs": 1})
    poles = gymnasium.make_vec("CartPole-v1", 1, "sync", max_episode_steps=5)
    # Making these changes the metadata of the first.
    gymnasium.make_vec("CartPole-v1", 1, "sync", vector_kwargs={"autoreset_mode": "SameStep"})
    poles = gymnasium.wrappers.vector.TransformReward(poles, lambda reward: reward + 10)
    assert play(networks, poles, 3, seed=np.int64(4)).returns.values.tolist() == [[55] * 3]
    assert networks["told.total"][0, 0] == 165


@pytest.mark.parametrize(
    ("space", "push", "taken"),
    [
        (gymnasium.spaces.Box(-5, 5, (1,), np.int32), 2.8, 3),
        (gymnasium.spaces.MultiDiscrete([100], np.int8, start=[27]), 126, 126),
        (gymnasium.spaces.MultiDiscrete([100], np.int8, start=[28]), 127, 127),
    ],
)
def test_whole_actions_are_rounded_in_any_type(space, push, taken):
    actions = []

    def make():
        pole = gymnasium.make("CartPole-v1")
        return gymnasium.wrappers.TransformAction(
            pole, lambda given: actions.append(given.item()) or 0, space
        )

    networks = spikevote.Networks({"model": COUNTER, "runs": 1, "task.push": push})
    play(networks, gymnasium.vector.SyncVectorEnv([make]), 1)
    assert set(actions) == {taken}
