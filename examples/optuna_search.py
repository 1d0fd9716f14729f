"""Search for fast learning with Optuna. Each generation runs as one batch."""

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution

import spikevote

SMALL_NETWORK = {
    "runs": 4,
    "neuron.cells": 64,
    "input.cells": 128,
    "trial.duration_ms": 64,
    "lateral.width_cells": 2,
    "protocol": {"blocks": 1, "learning_trials": 512},
}
SPACE: dict[str, BaseDistribution] = {
    "learning.rate": FloatDistribution(0.001, 0.1, log=True),
    "learning.baseline": FloatDistribution(0, 1),
    "lateral.strength": FloatDistribution(0, 0.6),
}


def final_rewards(parameter_sets: list[dict[str, float]], seed: int) -> list[float]:
    results = spikevote.run_batch(parameter_sets, SMALL_NETWORK, set={"seed": seed})
    return [float(reward) for reward in results.reward.isel(block=-1).mean("run")]


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(seed=1, constant_liar=True)
    )
    for generation in range(4):
        trials = [search.ask(SPACE) for _ in range(12)]
        rewards = final_rewards([trial.params for trial in trials], seed=1)
        for trial, reward in zip(trials, rewards, strict=True):
            search.tell(trial, reward)
        print(f"generation {generation}: best {search.best_value:.3f} at {search.best_params}")

    # The best of many is flattered by its luck, so measure it again on another seed.
    defaults, best = final_rewards([{}, search.best_params], seed=2)
    print(f"on a fresh seed, the defaults get {defaults:.3f}\nand the best gets {best:.3f}")


if __name__ == "__main__":
    main()
