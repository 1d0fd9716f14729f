"""The methods of a search, beside pycma and SciPy."""

import cma
import numpy as np
import pytest
from scipy.stats import qmc

import spikevote

N = 8
FUNCTIONS = {
    "sphere": " + ".join(f"(x{k} - 1)**2" for k in range(N)),
    "ellipsoid": " + ".join(f"{1e4 ** (k / (N - 1)):.0f} * (x{k} - 1)**2" for k in range(N)),
    "skewed": " + ".join(
        f"({' + '.join(f'x{j}' for j in range(k + 1))} - {k + 1})**2" for k in range(N)
    ),
    "rosenbrock": " + ".join(
        f"100 * (x{k}**2 - x{k + 1})**2 + (x{k} - 1)**2" for k in range(N - 1)
    ),
}
SEEDS = range(1, 8)


def searched(function, method, budget):
    parameters = "".join(f"    parameter x{k} = 0\n" for k in range(N))
    text = f"""shared f:\n{parameters}    trial state y = {function}
step 1 ms
trial: measure loss = f.y
"""
    study = {
        "model": spikevote.Model(text),
        "runs": 1,
        "protocol": {"blocks": 0, "test_trials": 1},
        "analysis.less_is_better": True,
        "sweep": {"seed": list(SEEDS)},
        "search": {
            "method": method,
            "budget": budget,
            "over": {f"f.x{k}": {"from": -5, "to": 5} for k in range(N)},
        },
    }
    return spikevote.run(study, backend="reference", progress=False)


def evaluations_of_pycma(function, seed):
    code = compile(function, "function", "eval")
    options = {"seed": seed, "bounds": [-5, 5], "ftarget": 1e-6, "verbose": -9, "verb_log": 0}
    search = cma.CMAEvolutionStrategy(np.zeros(N), 2.5, options)
    search.optimize(lambda x: eval(code, {f"x{k}": x[k] for k in range(N)}))
    return search.result.evaluations if search.result.fbest <= 1e-6 else np.inf


@pytest.mark.parametrize("name", FUNCTIONS)
def test_cma_needs_at_most_one_and_a_half_times_the_evaluations_of_pycma(name):
    theirs = np.median([evaluations_of_pycma(FUNCTIONS[name], seed) for seed in SEEDS])
    found = spikevote.candidates(searched(FUNCTIONS[name], "cma", int(1.5 * theirs)))
    first = found[found.score <= 1e-6].groupby("seed").candidate.min()
    ours = np.median(first.reindex(SEEDS, fill_value=10**9))
    print(f"{name}: {ours:.0f} evaluations, and pycma {theirs:.0f}")
    assert ours <= 1.5 * theirs


def test_sobol_is_as_even_as_scipys():
    results = searched(FUNCTIONS["sphere"], "sobol", 256)
    found = spikevote.candidates(results)
    shares = (found.filter(like="f.x").to_numpy().reshape(len(SEEDS), 256, N) + 5) / 10
    assert (np.sort(np.floor(256 * shares), axis=1) == np.arange(256)[:, None]).all()
    assert (shares[0] != shares[1]).all()
    ours = np.mean([qmc.discrepancy(own) for own in shares])
    theirs = np.mean([qmc.discrepancy(qmc.Sobol(N, seed=seed).random(256)) for seed in SEEDS])
    assert ours < 1.15 * theirs
    assert list(spikevote.best(results).columns[:2]) == ["seed", "candidate"]
