"""The rules of `connect`, delays of one's own, and the draws that they rest on, against SciPy."""

import time

import numpy as np
import pytest
from scipy import stats

import spikevote

PRE, POST = 400, 300


def run(text, backend="cpu", **keys):
    study = {"model": spikevote.Model(text), "runs": 1, **keys}
    study.setdefault("protocol", {"blocks": 0, "test_trials": 1})
    return spikevote.run(study, backend=backend, progress=False).squeeze()


def two_populations(declarations, pre=PRE, post=POST):
    lines = "".join(f"    {line}\n" for line in declarations.split("; "))
    return f"""
population a:
    parameter cells = {pre}
population b:
    parameter cells = {post}
    constant wants = i % 7
    state x = 0
synapses links from a to b:
{lines}    state w = uniform()
step 1 ms:
    b:
        x = 0
trial:
    run 1 ms
    measure count = sum(1 for links)
"""


def counts_of(declarations, backend="cpu", **sizes):
    """The synapses of each pair, as [pre, post]."""
    found = run(two_populations(declarations, **sizes), backend, record={"final": ["links.w"]})
    counts = np.zeros((sizes.get("pre", PRE), sizes.get("post", POST)), int)
    np.add.at(counts, (found.links_pre.astype(int), found.links_post.astype(int)), 1)
    assert counts.sum() == found["count"]
    assert len(np.unique(found.links_w)) > 0.98 * counts.sum()
    return counts


def assert_drawn_from(values, distribution):
    """By Pearson's test, in bins that each expect enough values."""
    values = np.ravel(values)
    edges = np.unique(distribution.ppf(np.linspace(0, 1, min(len(values) // 20, 400))[1:-1]))
    edges = edges[distribution.sf(edges) * len(values) > 5]
    expected = np.diff([0, *distribution.cdf(edges), 1]) * len(values)
    found = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    assert stats.chisquare(found, expected).pvalue > 1e-4


# The synapses of a pair, a cell's inputs and a cell's outputs.
RULES = {
    "connect 40 inputs": (stats.bernoulli(0.1), 40, stats.binom(POST, 0.1)),
    "connect 30 outputs": (stats.bernoulli(0.1), stats.binom(PRE, 0.1), 30),
    "connect 9000 pairs": (
        stats.bernoulli(0.075),
        stats.hypergeom(PRE * POST, 9000, PRE),
        stats.hypergeom(PRE * POST, 9000, POST),
    ),
    "connect 200 inputs with repeats": (
        stats.binom(200, 1 / PRE),
        200,
        stats.binom(200 * POST, 1 / PRE),
    ),
    "connect 90 outputs with repeats": (
        stats.binom(90, 1 / POST),
        stats.binom(90 * PRE, 1 / POST),
        90,
    ),
    "connect 50000 pairs with repeats": (
        stats.binom(50000, 1 / PRE / POST),
        stats.binom(50000, 1 / POST),
        stats.binom(50000, 1 / PRE),
    ),
    "connect poisson(0.05) each": (stats.poisson(0.05), stats.poisson(20), stats.poisson(15)),
    "connect poisson(0.5) each": (stats.poisson(0.5), stats.poisson(200), stats.poisson(150)),
    "connect binomial(3, 0.01) each": (
        stats.binom(3, 0.01),
        stats.binom(3 * PRE, 0.01),
        stats.binom(3 * POST, 0.01),
    ),
    "where chance(0.05)": (stats.bernoulli(0.05), stats.binom(PRE, 0.05), stats.binom(POST, 0.05)),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_has_its_degrees_on_every_back_end(rule):
    counts = counts_of(rule)
    np.testing.assert_array_equal(counts, counts_of(rule, "reference"))
    for found, expected in zip((counts, counts.sum(0), counts.sum(1)), RULES[rule], strict=True):
        if isinstance(expected, int):
            assert (found == expected).all()
        else:
            assert_drawn_from(found, expected)
    assert counts.max() == 1 or "repeats" in rule or "each" in rule


def test_two_cells_share_as_many_inputs_as_chance_gives():
    counts = counts_of("connect 40 inputs", post=2000)
    assert_drawn_from((counts[:, ::2] * counts[:, 1::2]).sum(0), stats.hypergeom(PRE, 40, 40))


def test_a_where_narrows_a_rule_and_its_count_may_differ_by_cell():
    counts = counts_of("connect post.wants inputs; where pre.i < 6")
    np.testing.assert_array_equal(counts.sum(0), np.arange(POST) % 7)
    assert counts[6:].sum() == 0 and counts.max() == 1


@pytest.mark.parametrize(
    "rule",
    [
        "connect 3 inputs",
        "connect 3 outputs",
        "connect 1e6 pairs",
        "where pre.i == post.i",
        "where chance(3e-6) and pre.i != post.i",
        "connect poisson(3e-6) each",
    ],
)
def test_a_million_cells_are_wired_without_trying_every_pair(rule):
    began = time.monotonic()
    found = run(two_populations(rule, 10**6, 10**6))["count"]
    assert found == pytest.approx(1e6 if "pairs" in rule or "==" in rule else 3e6, rel=0.005)
    assert time.monotonic() - began < 120


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ("connect 401 inputs", "401, and there are 400"),
        ("connect 5 inputs; where pre.i < 4", 'asks for 5, and the "where" leaves it 4'),
        ("connect 5 outputs with repeats; where post.i < 0", "leaves it 0"),
        ("connect 120001 pairs", "120001, and there are 120000"),
        ("connect -1 inputs", "asks for -1"),
        ("connect 1e12 pairs with repeats", "2 billion"),
        ("connect pre.i inputs", "pre"),
        ("connect 2 ms inputs", "a number of synapses"),
        ("delay 1 ms * normal()", "delay"),
        ("delay 1 ms * sqrt(pre.i - 1)", "delay"),
        ("delay 1 s * pre.i", "10000 steps"),
    ],
)
def test_impossible_wiring_is_refused_with_its_line(declarations, message, tmp_path):
    study = {"model": spikevote.Model(two_populations(declarations))}
    with pytest.raises(spikevote.InputError, match=message) as error:
        spikevote.run(study, "out")
    assert ":9:" in str(error.value) and not (tmp_path / "out").exists()


def test_a_network_that_is_too_large_is_refused_with_its_size(tmp_path):
    text = two_populations("state x = 0", 10**6, 10**6)
    with pytest.raises(spikevote.InputError, match=r"\d+ [GT]B"):
        spikevote.run({"model": spikevote.Model(text)}, "out")
    assert not (tmp_path / "out").exists()


DRAWS = {
    "poisson(0.01)": stats.poisson(0.01),
    "poisson(2.3)": stats.poisson(2.3),
    "poisson(40)": stats.poisson(40),
    "poisson(1e5)": stats.poisson(1e5),
    "binomial(1, 0.3)": stats.binom(1, 0.3),
    "binomial(12, 0.9)": stats.binom(12, 0.9),
    "binomial(1000, 0.002)": stats.binom(1000, 0.002),
    "binomial(100, 0.4)": stats.binom(100, 0.4),
    "binomial(1e6, 0.999)": stats.binom(10**6, 0.999),
}


def values_of(expressions, cells):
    lines = "".join(f"    state x{k} = {text}\n" for k, text in enumerate(expressions))
    model = f"population a:\n    parameter cells = {cells}\n{lines}"
    model += "step 1 ms:\n    a:\n        x0 = x0\ntrial:\n    run 1 ms\n    measure m = 0\n"
    found = run(model, record={"final": [f"a.x{k}" for k in range(len(expressions))]})
    return [found[f"a_x{k}"].values for k in range(len(expressions))]


def test_poisson_and_binomial_have_their_distributions():
    for values, distribution in zip(values_of(DRAWS, 200_000), DRAWS.values(), strict=True):
        assert_drawn_from(values, distribution)


def test_the_functions_agree_with_numpy():
    x = (np.arange(201, dtype=np.float32) - 100) / np.float32(64)
    names = "tan", "sinh", "cosh", "ceil", "sign"
    found = values_of([*(f"{name}((i - 100) / 64)" for name in names), "log10(i + 1)"], 201)
    expected = [getattr(np, name)(x.astype(float)) for name in names]
    np.testing.assert_allclose(found, [*expected, np.log10(np.arange(201) + 1)], rtol=1e-6)


def test_prefixes_and_lengths_are_units():
    ratios = (
        "1 GOhm * 1 pA / 1 mV",
        "1 uF / 1 cm2 * 100 um * 1 cm / 1 nF",
        "1 M / 1 uM",
        "1 ks * 1 mHz",
    )
    np.testing.assert_allclose(np.ravel(values_of(ratios, 1)), [1, 10, 1e6, 1], rtol=1e-6)


DELAYED = """
population cells:
    parameter cells = 50
    state spike = 0
    state x = 0
    state fixed = 0
    state plastic = 0
synapses links from cells to cells:
    connect 20 inputs with repeats
    constant lag = floor(12 * uniform())
    delay lag * 1 ms
    constant gain = floor(8 * uniform())
    state w = 0
step 1 ms:
    cells:
        spike = chance(0.1)
        x = floor(9 * uniform())
    links:
        if pre.spike:
            w += pre.x
    cells:
        fixed = sum(gain for links if pre.spike)
        plastic = sum(w for links if pre.spike)
trial:
    run 7 ms
    measure m = 0
"""


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_each_synapse_sees_its_own_past_across_trials(backend):
    record = {
        "by_step": ["cells.spike", "cells.x", "cells.fixed", "cells.plastic"],
        "step_trials": list(range(6)),
        "final": ["links.lag", "links.gain"],
    }
    protocol = {"blocks": 1, "learning_trials": 6, "test_trials": 0}
    found = run(DELAYED, backend, record=record, protocol=protocol)
    spike, x, fixed, plastic = (
        found[f"cells_{name}_by_step"].values.reshape(42, 50)
        for name in ("spike", "x", "fixed", "plastic")
    )
    pre, post, lag = (found[f"links_{name}"].values.astype(int) for name in ("pre", "post", "lag"))
    w = np.zeros(len(pre))
    for step in range(42):
        arrives = (lag <= step) * spike[step - lag, pre]
        w += arrives * x[step - lag, pre]
        np.testing.assert_equal(fixed[step], np.bincount(post, arrives * found.links_gain.values))
        np.testing.assert_equal(plastic[step], np.bincount(post, arrives * w))
    assert fixed.any() and set(lag) == set(range(12))
