"""A model from parts is the same model written out, and its mistakes are pointed at."""

import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from command import assert_same_bits, results, run, spikevote

STUDY = """
model = "net.model"
runs = 2
protocol = { blocks = 1, learning_trials = 3, test_trials = 2 }
"""
PARTS = """
function halved(x) = x / 2
template population noisy:
    parameter cells = 6
    state v = 0
    state spike = 0
    def advance(input):
        let drive = input + uniform()
        v' = -v / 10 ms
        v += drive
        spike = v > 2
        if spike:
            v = 0
template synapses hebb:
    parameter tau = 20 ms
    parameter rate = 0.01
    delay 2 ms
    state w = 0.1
    pre state trace = 0
    post state trace = 0
    def learn(reward):
        pre:
            trace' = -trace / tau
            trace += spike
        post:
            trace = halved(trace) + spike
        if post.spike:
            w += rate * reward * (pre.trace - post.trace)
template synapses decay like hebb:
    parameter rate = 0.02
    parameter floor = 0
    def learn(reward):
        w = max(w - rate * reward * pre.spike, floor)
"""
NET = """
use "lib/parts.model"
population cells like noisy
synapses links from cells to cells like one of hebb, decay
step 1 ms:
    cells:
        let drive = 0.5
        advance(drive * sum(w for links if pre.spike))
    links:
        learn(0.5)
trial:
    run 40 ms
    measure weight = mean(w for links)
"""
WRITTEN_OUT = """
population cells:
    parameter cells = 6
    state v = 0
    state spike = 0
    state before = 0
    state after = 0
synapses links from cells to cells:
    parameter tau = 20 ms
    parameter rate = 0.01
    delay 2 ms
    state w = 0.1
step 1 ms:
    cells:
        let input = 0.5 * sum(w for links if pre.spike)
        let drive = input + uniform()
        v' = -v / 10 ms
        v += drive
        spike = v > 2
        if spike:
            v = 0
        before' = -before / links.tau
        before += spike
        after = after / 2 + spike
    links:
        if post.spike:
            w += rate * 0.5 * (pre.before - post.after)
trial:
    run 40 ms
    measure weight = mean(w for links)
"""


@pytest.fixture(autouse=True)
def files():
    Path("lib").mkdir()
    Path("lib/parts.model").write_text(PARTS)
    Path("net.model").write_text(NET)


def weights(folder="out"):
    return results(folder).weight.isel(block=-1)


def model(text):
    Path("net.model").write_text(text)


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_parts_give_the_bits_of_the_model_written_out(backend):
    run(STUDY, "--backend", backend)
    assert spikevote("check", "study.toml").stderr == ""
    model(WRITTEN_OUT)
    run(STUDY, out="plain")
    assert_same_bits("out", "plain")
    assert (weights() != np.float32(0.1)).all()


def test_a_sweep_over_parts_keeps_each_parts_defaults():
    run(STUDY + 'links.floor = -1\n[sweep]\n"links.like" = ["hebb", "decay"]')
    for k, words in enumerate([[], ["links.like=decay", "links.rate=0.02", "links.floor=-1"]]):
        run(STUDY, *(f"--set={word}" for word in words), out=k)
        np.testing.assert_array_equal(weights()[k], weights(str(k)))
    run(STUDY, "--set=links.like=decay", "--set=links.floor=-1", "--set=links.rate=0.01", out="set")
    assert (weights("set") != weights("1")).all()
    assert "has no effect" in run(STUDY + "links.floor = -1", out="idle").stderr


def test_results_keep_what_they_use_and_know_when_it_changes():
    model("use cells\n" + NET.replace("step", "population source like poisson\nstep"))
    run(STUDY + '[sweep]\n"links.like" = ["hebb", "decay"]')
    assert "template population poisson" in Path("out/inputs/cells.model").read_text()
    Path("lib/parts.model").write_text(PARTS + "template shared spare:\n    state x = 0\n")
    assert "nothing to compute" in spikevote("run", "study.toml", "--out=out", "--no-plots").stderr
    Path("lib/parts.model").write_text(PARTS.replace("v > 2", "v > 3"))
    assert "different study" in spikevote("run", "study.toml", "--out=out", status=2).stderr
    shutil.rmtree("lib")
    spikevote("run", "out/study.toml", "--out=again", "--no-plots")
    assert_same_bits("out", "again")


def test_a_sides_variables_can_be_recorded():
    run(STUDY + 'record.final = ["links.pre_trace", "links.post_trace"]')
    found = results()
    assert found.links_pre_trace.shape == (2, 6)
    assert (found.links_pre_trace > found.links_post_trace).all()


def test_an_argument_is_evaluated_once_and_a_let_keeps_its_value():
    model("""
population cells:
    parameter cells = 3
    state x = 1
    def less_itself(x):
        gap += x - x + 1
    state gap = 0
synapses links from cells to cells:
    state w = 0
    post state n = 0
step 1 ms:
    cells: less_itself(x * normal())
    links:
        let before = post.n
        post: n += 1
        w += post.n - before
trial:
    run 5 ms
    measure gap = mean(gap for cells)
    measure w = mean(w for links)
""")
    run(STUDY, "--set=protocol.blocks=0")
    assert (results().gap == 5).all() and (results().w == 5).all()


def test_a_new_first_value_can_read_what_the_group_adds():
    model("""
use cells
population cells like izhikevich:
    constant start = -70 mV
    state v = start
step 1 ms
trial:
    measure v = cells.v[0] in mV
""")
    run(STUDY)
    assert (results().v == -70).all()


FORMULA = """
shared rule:
    parameter E = 100
    formula change(R, E) = (R - 1) * E
population cells:
    parameter cells = 11
    trial state y = 0
step 1 ms:
    cells:
        y += rule.change(i / 4, t / 1 ms - 1)
trial:
    run 3 ms
    measure y = sum(y for cells) + rule.change(2, rule.E) * 0.001
"""
FORMULAS = ["(R - 1) * E", "R", "2", "max(R, E) / 3 - exp(-R * E)", "R**3 if E > 0 else tanh(R)"]


@pytest.mark.parametrize("team", ["lane", "1"])
def test_formulas_compile_once_and_give_the_bits_that_they_would_alone(team, monkeypatch):
    monkeypatch.setenv("SPIKEVOTE_CACHE", str(Path("cache").resolve()))
    model(FORMULA)
    run(STUDY, "--team", team, out="one")
    compiled = set(Path("cache").rglob("*"))
    sweep = f'[sweep]\n"rule.change" = {FORMULAS}'
    run(STUDY + sweep, "--team", team)
    assert set(Path("cache").rglob("*")) == compiled
    run(STUDY + sweep, "--backend=reference", out="reference")
    assert_same_bits("out", "reference")
    r, e = np.meshgrid(np.arange(11) / 4, np.arange(3) - 1.0)
    right = [
        ((r - 1) * e).sum() + 0.1,
        r.sum() + 0.002,
        66.002,
        (np.maximum(r, e) / 3 - np.exp(-r * e)).sum() + 0.1 / 3,
        np.where(e > 0, r**3, np.tanh(r)).sum() + 0.008,
    ]
    np.testing.assert_allclose(results().y[:, 0, 0], right, rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("R +", "expected a value"),
        ("R * x", "sees only its arguments"),
        ("normal()", "isn't random"),
        ("R * 1 mV", "plain number"),
        ('R); system("x', "rule.change"),
        ("+".join(f"R * {k}.5" for k in range(40)), "at most 64"),
    ],
)
def test_a_wrong_formula_is_refused(text, message):
    model(FORMULA)
    assert message in run(STUDY, f"--set=rule.change={text}", status=2).stderr
    assert not Path("out").exists()


DOUBLING = "".join(f"    def f{k}():\n        f{k + 1}()\n        f{k + 1}()\n" for k in range(40))


@pytest.mark.parametrize(
    ("old", "new", "messages"),
    [
        ("lib/parts", "lib/prats", ["net.model:2:5", "can't read lib/prats.model"]),
        ("function halved", 'use "../net.model"\nfunction halved', ["cycle", "net.model:2:5"]),
        ("like noisy", "like nosy", ['Did you mean "noisy"']),
        ("like noisy", "like lif", ["Add the line: use cells"]),
        ("like noisy", "like hebb", ["its own kind"]),
        ("synapses hebb:", "synapses hebb like decay:", ["would be like itself"]),
        ("v += drive", "advance(1)", ["would call itself"]),
        ("learn(0.5)", "learn()", ["takes 1 argument, not 0", "net.model:10:9"]),
        ("learn(0.5)", "lern(0.5)", ['Did you mean "learn"']),
        ("trace += spike", "trace += u", ["lib/parts.model:24:22", 'no "u"', "net.model:10:9"]),
        ("trace += spike", "v = 0", ["sets only what"]),
        ("trace += spike", "trace += w", ["each member of"]),
        ("w = 0.1", "w = 1 mV + 1", ["lib/parts.model:18", "net.model:4:48"]),
        ("learn(0.5)", "if w > 0:\n            learn(0.5)", ["synapse's condition"]),
        ("    run 40", "    cells.advance(1)\n    run 40", ['under "cells:"']),
        (
            "noisy\nsynapses",
            f"noisy:\n{DOUBLING}    def f40():\n        v = 0\n"
            "    def advance(x):\n        f0()\nsynapses",
            ["limit of 100000 terms"],
        ),
    ],
)
def test_a_mistake_in_parts_is_shown_at_once_with_both_places(old, new, messages):
    assert old in NET + PARTS
    model(NET.replace(old, new))
    Path("lib/parts.model").write_text(PARTS.replace(old, new))
    began = time.perf_counter()
    error = spikevote("check", "net.model", status=2).stderr
    assert time.perf_counter() - began < 3
    assert all(message in error for message in messages), error


def test_the_library_is_listed_and_printed():
    assert "\n  hodgkin_huxley " in spikevote("parts").stdout
    assert spikevote("parts", "stdp").stdout.count("template ") == 1
    assert spikevote("parts", "rules").stdout.count("template ") > 9
    assert 'Did you mean "stdp"' in spikevote("parts", "sdtp", status=2).stderr
