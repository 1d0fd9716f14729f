"""The installed Python package."""

import importlib.metadata
import signal
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import command
import numpy as np
import pytest
import xarray as xr

import spikevote

TINY = tomllib.loads(command.TINY)
LONG = {"runs": 1, "protocol.blocks": 1000}


def test_run_returns_what_the_command_stores_and_writes_nothing():
    command.run(
        command.TINY + "record.weights = 'final'\n[sweep]\nseed = [1, 2]\nnet = [{ name = 'é' }]\n"
        "neuron.resets = [true]"
    )
    before = set(Path().rglob("*"))
    xr.testing.assert_identical(spikevote.run("study.toml"), spikevote.load("out"))
    assert set(Path().rglob("*")) == before


def test_a_dict_takes_numpy_sweeps_in_order_and_can_be_stored():
    sweep = {
        "learning.rate": {"from": 1, "to": 2, "count": 2},
        "seed": np.arange(3),
        "learning.baseline": np.float32([0.1]),
    }
    data = spikevote.run({**TINY, "sweep": sweep}, "out", set={"runs": np.int64(2)})
    assert dict(data.reward.sizes) == {
        "learning_rate": 2,
        "seed": 3,
        "learning_baseline": 1,
        "run": 2,
        "block": 3,
    }
    assert data.learning_baseline.item() == 0.1
    xr.testing.assert_identical(data, spikevote.load("out"))
    assert Path("out/report.html").exists()


def test_a_batch_gives_each_set_its_own_results():
    sets = [{"neuron.cells": 7}, {"learning": {"rule": "r-stdp"}, "seed": 5}, {"neuron.cells": 7}]
    batch = spikevote.run_batch(sets, TINY)
    for index, keys in enumerate(sets):
        np.testing.assert_array_equal(
            batch.reward.sel(batch=index), spikevote.run(TINY, set=keys).reward
        )


def test_stimuli_can_be_arrays():
    Path("t.csv").write_text("label,a,b\nx,300,0.5\ny,0,300\n")
    study = {**TINY, "input": {}, "task.kind": "table"}
    arrays = spikevote.Stimuli(np.array([[300, 0.5], [0, 300]]), labels=np.array(["x", "y"]))
    xr.testing.assert_equal(
        spikevote.run({**study, "table.file": arrays}),
        spikevote.run({**study, "table.file": Path("t.csv")}),
    )


def test_initial_weights_can_be_arrays():
    study = {**TINY, "learning.rate": 0, "record.weights": "final"}
    weights = np.random.default_rng(1).uniform(-1, 1, (3, 10, 12)).astype(np.float32)
    np.testing.assert_array_equal(spikevote.run(study, initial_weights=weights).weights, weights)
    np.testing.assert_array_equal(
        spikevote.run(study, initial_weights=weights[0]).weights[2], weights[0]
    )
    with pytest.raises(spikevote.InputError, match="12 action cells by 10 input cells"):
        spikevote.run(study, initial_weights=weights[0].T)


def test_labelled_weights_are_matched_by_name_and_coordinate():
    study = {**TINY, "learning.rate": 0, "record.weights": "final", "sweep": {"seed": [4, 5, 6]}}
    weights = xr.DataArray(
        np.random.default_rng(1).uniform(-1, 1, (3, 3, 10, 12)).astype(np.float32),
        {"seed": [4, 5, 6], "run": [0, 1, 2]},
        ["seed", "run", "action_cell", "input_cell"],
    )
    shuffled = weights.sel(seed=[6, 5, 4], run=[1, 2, 0]).transpose("run", "input_cell", ...)
    np.testing.assert_array_equal(spikevote.run(study, initial_weights=shuffled).weights, weights)
    by_seed = spikevote.run(study, initial_weights=weights.isel(run=0)).weights
    np.testing.assert_array_equal(by_seed.sel(run=2), weights.sel(run=0))
    for wrong, cause in [
        (weights.assign_coords(seed=[4, 5, 7]), "nothing for seed = 6"),
        (weights.rename(seed="block"), 'a dimension "block"'),
        (2 * weights, "out of the bounds"),
    ]:
        with pytest.raises(spikevote.InputError, match=cause):
            spikevote.run(study, initial_weights=wrong)


def test_a_stored_study_keeps_its_initial_weights():
    first = spikevote.run(TINY, "out", initial_weights=np.full((10, 12), 0.5), plots=False)
    xr.testing.assert_equal(spikevote.run("out/study.toml"), first)


def test_set_picks_a_condition_and_a_batch_loads_as_it_ran():
    study = {**TINY, "sweep": {"net": [{"name": "a"}, {"name": "b", "seed": 2}]}}
    batch = spikevote.run_batch([{}, {}], study, out="out", set={"net": "b"})
    xr.testing.assert_identical(batch, spikevote.load("out"))
    np.testing.assert_array_equal(batch.reward[0], spikevote.run(TINY, set={"seed": 2.0}).reward)


def test_errors_and_warnings_carry_the_commands_messages():
    message = command.run("learning.rte = 1", status=2).stderr.strip()
    with pytest.raises(spikevote.InputError) as error:
        spikevote.run("study.toml")
    assert str(error.value) == message
    with pytest.raises(ValueError, match="no results.nc"):
        spikevote.load(".")
    with pytest.warns(UserWarning, match="fall silent"):
        spikevote.run(TINY, set={"neuron.threshold_mv": 200})


def test_other_threads_run_progress_shows_and_ctrl_c_stops(capsys):
    # The timer's thread needs the GIL to raise the signal.
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        spikevote.run(LONG, "out")
    assert "trials/s" in capsys.readouterr().err
    assert "1 under way" in command.spikevote("status", "out").stdout


def test_the_package_has_the_command_the_presets_and_its_libraries():
    program = Path(sys.executable).parent / "spikevote"
    subprocess.run([program, "examples", "."], check=True)
    subprocess.run([program, "run", "experiments/digits/digits.toml", "--dry-run"], check=True)
    assert spikevote.__version__ == importlib.metadata.version("spikevote")
    package = Path(spikevote.__file__).parent
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
    linked = subprocess.check_output(
        ["ldd", spikevote._core.__file__, package / "bin/spikevote"], text=True
    )
    needed = [
        line for line in linked.splitlines() if any(name in line for name in ("hdf5", "hwy", "fmt"))
    ]
    assert needed and all(str(package) in line for line in needed)
