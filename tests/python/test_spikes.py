"""`simulate`, and spikes as lists."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command import NET, results
from command import spikevote as command
from elephant import statistics

import spikevote

CLOCKS = """
population clocks:
    parameter cells = 3
    trial state v = 0 mV
    trial state spike = 0
population noise:
    parameter cells = 200
    parameter rate = 40 Hz
    trial state spike = 0
step 0.5 ms:
    clocks:
        let half = v / 2
        v += 1 mV * i
        spike = v >= 20 mV
        if spike:
            v = 0 mV
    noise:
        spike = chance(rate * dt)
trial:
    run 2 s
    measure last = clocks.v[1] in mV
"""


@pytest.fixture(autouse=True)
def with_the_model(in_an_empty_folder):
    Path("clocks.model").write_text(CLOCKS)


def test_the_command_gives_spikes_rates_and_a_figure():
    words = "--show", "clocks.v", "--show", "clocks.half", "--from", 10, "--to", 50, "--out", "out"
    printed = command("simulate", "clocks.model", *words).stdout
    assert ["clocks", "3", "600", "100"] in [line.split() for line in printed.splitlines()]
    table = pd.read_csv("out/spikes.csv")
    assert list(table) == ["population", "cell", "time_ms"]
    first = table.query("population == 'clocks' and cell == 1").time_ms
    np.testing.assert_equal(first.values, np.arange(9.5, 2000, 10))
    found = results().squeeze().isel(clocks_cell=1, step=slice(3))
    np.testing.assert_equal(found.clocks_v_by_step.values, [1, 2, 3])
    np.testing.assert_equal(found.clocks_half_by_step.values, [0, 0.5, 1])
    assert list(Path("out/figures").glob("*.png"))


def test_run_points_to_simulate_only_if_nothing_learns():
    words = "--set=runs=1", "--set=protocol.blocks=1", "--set=protocol.learning_trials=2"
    Path("net.model").write_text(NET)
    assert "spikevote simulate clocks.model" in command("run", "clocks.model", *words).stderr
    assert "spikevote simulate" not in command("run", "net.model", *words).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--show=clocks.u"], "clocks.u"), (["--trials=0"], "trials"), (["--from=9", "--to=3"], "--")],
)
def test_bad_flags_write_nothing(words, message):
    assert message in command("simulate", "clocks.model", "--out=out", *words, status=2).stderr
    assert not Path("out").exists()


def test_elephant_reads_the_trains():
    found = spikevote.simulate("clocks.model")
    silent, slow, fast = spikevote.to_neo(found, "clocks")
    rates = [statistics.mean_firing_rate(train).rescale("Hz") for train in (slow, fast)]
    assert len(silent) == 0 and rates == [100, 200] and silent.t_stop == 2000
    variation = [statistics.cv(statistics.isi(train)) for train in spikevote.to_neo(found, "noise")]
    assert np.mean(variation) == pytest.approx(0.98, abs=0.04)


def test_no_spike_is_dropped_when_every_cell_fires_at_every_step():
    found = spikevote.simulate("clocks.model", set={"noise.rate": 2000, "noise.cells": 2500})
    table = spikevote.spikes(found, "noise")
    np.testing.assert_equal(table.cell.values, np.tile(np.arange(2500), 4000))
    np.testing.assert_equal(table.time_ms.values, np.repeat(np.arange(4000) / 2, 2500))


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_lists_hold_the_chosen_trials_and_runs_and_change_no_result(backend):
    study = {
        "model": spikevote.Model(NET),
        "runs": 3,
        "protocol": {"blocks": 2, "learning_trials": 4, "test_trials": 3},
        "sweep": {"cells.rate": [60, 200]},
    }
    record = {
        "spikes": ["cells"],
        "by_step": ["cells.spike"],
        "by_test_trial": ["reward"],
        "step_kind": "learning",
        "step_trials": [1, 6],
        "step_runs": [0, 2],
    }
    found = spikevote.run({**study, "record": record}, backend=backend)
    np.testing.assert_equal(found.reward.values, spikevote.run(study).reward.values)
    np.testing.assert_allclose(found.reward_by_test_trial.mean("test_trial"), found.reward, 1e-6)
    table = spikevote.spikes(found, "cells")
    assert list(table) == ["cells_rate", "run", "trial", "time_ms", "cell"]
    rate, run, trial, step, cell = np.nonzero(found.cells_spike_by_step.values == 1)
    expected = [np.take([60, 200], rate), run, np.take([1, 6], trial), step, cell]
    np.testing.assert_equal(table.values.T, expected)
    assert len(spikevote.spikes(found.sel(run=2), "cells")) == (run == 2).sum() > 0
