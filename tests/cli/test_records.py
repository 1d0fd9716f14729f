"""The [record] table."""

from pathlib import Path

import numpy as np
import xarray as xr
from command import ROOT, TINY, results, run, spikevote, table

EVERYTHING = """
[record]
weights = "blocks"
profiles = "blocks"
rewards = true
trials = "blocks"
gradient = "blocks"
traces = "blocks"
traced_trials = [4, 1]
"""


def test_recording_changes_no_result():
    run(TINY + "record.weights = 'final'", out="plain")
    run(TINY + EVERYTHING)
    assert table() == table(folder="plain")
    np.testing.assert_array_equal(results().weights.sel(block=2), results("plain").weights)


def test_the_records_agree_with_each_other():
    run(TINY + "learning.baseline = -1\nreward = { shape = 'box', width_rad = 4 }" + EVERYTHING)
    data = results()
    assert data.weights.dims == ("run", "block", "action_cell", "input_cell")
    assert (data.learning_reward == 1).all() and data.sizes["learning_trial"] == 16
    np.testing.assert_allclose(data.trial_error.mean("trial"), data.error, rtol=1e-6)
    np.testing.assert_allclose(
        data.spike_counts.mean(["trial", "action_cell"]) / 0.02, data.rate, rtol=1e-6
    )
    np.testing.assert_array_equal(data.spikes.sum("step"), data.spike_counts.sel(trial=[4, 1]))
    assert (data.membrane.where(data.spikes == 1, -75) == -75).all()

    vector = (data.spike_counts * np.exp(2j * np.pi * data.action_cell / 10)).sum("action_cell")
    decided = abs(vector) > 1e-3
    assert abs(np.exp(1j * data.trial_decision) - vector / abs(vector)).where(decided).max() < 1e-5

    # R - b is always 2, and a profile only rotates the cells.
    mean_eligibility = data.eligibility_profile.mean("offset")
    np.testing.assert_allclose(
        data.gradient_mean.mean(["action_cell", "input_cell"]), 2 * mean_eligibility, atol=1e-6
    )
    np.testing.assert_allclose(
        data.weight_change_profile.mean("offset"), 0.01 * mean_eligibility, atol=1e-8
    )


def test_the_gradients_variance_is_the_sample_variance():
    study = TINY + "record.gradient = 'first'"
    run(study, "--set", "protocol.test_trials=1", out="one")
    run(study, "--set", "protocol.test_trials=2")
    first, both = results("one").gradient_mean, results()
    assert first.std() > 0
    np.testing.assert_allclose(
        both.gradient_variance, 2 * (first - both.gradient_mean) ** 2, atol=1e-5
    )


def test_the_mean_over_runs_can_replace_each_runs_weights():
    run(TINY + "record.weights = 'final'", out="each")
    run(TINY + "record = { weights = 'final', weights_over_runs = 'mean' }")
    assert "weights" not in results()
    np.testing.assert_allclose(
        results().weights_mean, results("each").weights.mean("run"), atol=1e-8
    )


def test_smaller_networks_are_padded_and_profiles_stay_centred():
    run(TINY + EVERYTHING + "[sweep]\nneuron.cells = [5, 10]\ninput.cells = [12, 3]")
    run(TINY + EVERYTHING, "--set", "neuron.cells=5", "--set", "input.cells=3", out="alone")
    small, alone = results().sel(neuron_cells=5, input_cells=3, drop=True), results("alone")
    assert alone.offset.values.tolist() == [-2, -1, 0, 1, 2]
    xr.testing.assert_equal(small, alone.reindex_like(small))


def test_profiles_agree_with_the_2011_program():
    spikevote("run", ROOT / "experiments/richmond2011/profiles.toml", "--out", "out", "--no-plots")
    reference = np.genfromtxt(ROOT / "tests/data/profiles.csv", delimiter=",", names=True)
    for network in ("democratic", "lateral"):
        for name in ("eligibility", "weight_change"):
            ours = results()[f"{name}_profile"].sel(
                network=network, offset=reference["offset_cells"]
            )
            z = (ours.mean("run") - reference[f"{name}_{network}"]) / (
                ours.std("run", ddof=1) * np.sqrt(2 / 64)
            )
            assert abs(z).max() < 5 and abs(z.mean()) <= 3


def test_a_table_task_names_its_classes_and_keeps_its_files():
    Path("pets.csv").write_text('label,a,b\n"cät, small",300,0\ndog,0,300\n')
    run(
        "runs = 2\nprotocol = { blocks = 2, learning_trials = 5000, test_trials = 99 }\n"
        "neuron.cells = 4\n"
        "learning = { rate = 0.05, baseline = 0.5, weight_max_mv = 10 }\n"
        "lateral.strength = 0\ntask.kind = 'table'\n"
        "table.file = 'pets.csv'"
    )
    data = results()
    assert list(data.true_class.values) == ["cät, small", "dog"]
    assert (data.confusion.sum("chosen_class") == 50).all()
    np.testing.assert_allclose(np.trace(data.confusion, axis1=-2, axis2=-1) / 100, data.accuracy)
    assert data.accuracy.sel(block=2).min() > 0.9
    Path("pets.csv").unlink()
    spikevote("run", "out/study.toml", "--out", "again", "--no-plots")
    assert table(folder="again") == table()


def test_a_test_uses_the_phase_that_follows_it():
    phases = "[[phase]]\nblocks = 1\n[[phase]]\nblocks = 1\nlesion.fraction = 1"
    run(TINY + phases)
    run(TINY, out="intact")
    assert (results().rate.sel(block=[1, 2]) == 0).all()
    np.testing.assert_array_equal(
        results().reward.sel(block=0), results("intact").reward.sel(block=0)
    )


def test_phases_carry_weights_baseline_and_trial_numbers_on():
    study = TINY + "learning.baseline_trials = 5\nrecord.weights = 'final'\n"
    run(study + "[[phase]]\nblocks = 1\n[[phase]]\nblocks = 1")
    run(study, out="whole")
    xr.testing.assert_equal(results(), results("whole"))


def test_the_maze_preset_gets_the_median_latency_under_5_s():
    spikevote("run", ROOT / "experiments/maze/maze.toml", "--out", "out", "--set", "runs=8")
    data = results()
    assert (
        data.trial_latency.isel(block=-1).median() < 5 < data.trial_latency.isel(block=0).median()
    )
    strokes = data.path.notnull().all("space").sum("window") - 1
    np.testing.assert_allclose(
        0.2 * strokes, data.trial_latency.isel(block=-1, trial=slice(6)), rtol=1e-5
    )
    assert {"paths.png", "directions.png"} <= {path.name for path in Path("out/figures").iterdir()}
