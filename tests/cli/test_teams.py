"""Whoever runs a network, the results are the same."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import HAS_GPU, PROGRAM, assert_same_bits, results, run, spikevote, trials_simulated

TINY = """
population cells:
    parameter cells = 3
    parameter risk = 0
    state drive = -3
    trial state spike = 0
synapses links from cells to cells:
    where chance(0.7)
    state w = uniform()
step 1 ms:
    cells:
        spike = chance(exp(drive) / (1 + sum(w for links if pre.spike)))
    if cells.spike[0]:
        links:
            w = clip(w + 0.01 * (post.spike - 0.1), 0, 1)
trial:
    run 20 ms
    abandon if chance(cells.risk)
    measure weight = sum(w for links)
    measure fired = cells.spike[1] when cells.spike[0]
"""
TEAMS = [("cpu", "lane"), ("cpu", "2"), ("cpu", "1")]
TEAMS += [("cuda", "lane"), ("cuda", "3"), ("cuda", "20")] * HAS_GPU


@pytest.fixture(autouse=True)
def tiny(in_an_empty_folder):
    Path("tiny.model").write_text(TINY)


@pytest.mark.parametrize(("backend", "team"), TEAMS)
def test_networks_that_fail_leave_their_neighbours_as_they_are(backend, team):
    study = """
        model = "tiny.model"
        runs = 37
        cells.risk = 0.02
        protocol = { blocks = 3, learning_trials = 9, test_trials = 2 }
        sweep.cells.cells = [2, 5]
        record = { by_block = ["links.w"], final = ["links.pre"] }
    """
    run(study, "--backend=reference", out="right")
    run(study, "--backend", backend, "--team", team, "--threads=2")
    assert_same_bits("out", "right")
    assert 0.2 < np.isnan(results()["weight"][..., -1]).mean() < 0.8


def test_a_run_that_is_killed_under_one_team_goes_on_under_another():
    study = """
        model = "tiny.model"
        runs = 11
        protocol = { blocks = 30, learning_trials = 1000, test_trials = 2 }
        store.checkpoint_s = 0
    """
    unbroken = trials_simulated(run(study, "--backend=cpu", out="unbroken"))
    for backend, team in TEAMS:
        flags = "--backend", backend, "--team", team, "--threads=2", "--quiet"
        known = set(Path("out/parts").glob("*.part"))
        with subprocess.Popen([PROGRAM, "run", "study.toml", "--out=out", *flags]) as process:
            while set(Path("out/parts").glob("*.part")) <= known and process.poll() is None:
                time.sleep(0.001)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert 0 < trials_simulated(run(study, "--backend=cpu")) < unbroken
    assert_same_bits("out", "unbroken")


def test_check_says_who_runs_a_network_and_why():
    text = spikevote("check", "tiny.model", "--backend=cpu", "--set=runs=64").stdout
    assert "team:     1 SIMD lane for each network, because it has too few cells" in text
    assert "a full matrix with a mask" in text


def test_check_prints_the_model_after_every_pass():
    refusal = spikevote("check", "tiny.model", "--after=nothing", status=2).stderr
    passes = refusal.split("the choices are ")[1].strip().split(", ")
    assert {"checker", "equations", "defer", "barriers"} < set(passes)
    for name in passes:
        text = spikevote("check", "tiny.model", "--team=1", "--after", name).stdout
        assert "chance(steps, 0, i, 0, " in text


def test_a_team_must_be_one_that_exists():
    refusal = spikevote("check", "tiny.model", "--team=warp", status=2).stderr
    assert '--team takes auto, lane or a number, not "warp"' in refusal
