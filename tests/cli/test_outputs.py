"""What a run stores."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
import xarray as xr
from command import ROOT, TINY, assert_same_bits, needs_gpu, results, run, spikevote, table

MEASURES = ["reward", "error", "agreement", "undecided", "rate", "peak_rate", "clamped"]
SWEEP = (
    TINY
    + """
[sweep]
"learning.rate" = [0.5, 1e-9]
network = [{ name = "democratic", "lateral.strength" = 0 }, { name = "bump" }]
"""
)


def test_summary_has_a_row_for_each_point_and_block():
    run(SWEEP)
    rows, data = table(), results()
    columns = [f"{name}_{kind}" for name in MEASURES for kind in ("mean", "sd")]
    assert list(rows[0]) == [
        "learning.rate",
        "network",
        "block",
        "learning_trials",
        "runs",
        *columns,
        "failed_runs",
        *(f"{name}_count" for name in MEASURES),
    ]
    assert [row["network"] for row in rows[:6]] == ["democratic"] * 3 + ["bump"] * 3
    assert [row["learning_trials"] for row in rows[:4]] == ["0", "8", "16", "0"]
    assert rows[-1]["learning.rate"] == "1e-09"
    for name in MEASURES:
        assert data[name].dims == ("learning_rate", "network", "run", "block")
        means, sds = ([float(row[f"{name}_{kind}"]) for row in rows] for kind in ("mean", "sd"))
        np.testing.assert_allclose(means, data[name].mean("run").values.ravel(), rtol=1e-14)
        np.testing.assert_allclose(
            sds, data[name].std("run", ddof=1).values.ravel(), rtol=1e-9, atol=1e-14
        )


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_results_are_netcdf_with_units_and_provenance(engine):
    pytest.importorskip({"netcdf4": "netCDF4"}.get(engine, engine))
    run(SWEEP + "seed = [4]", "--backend", "cpu")
    data = xr.load_dataset("out/results.nc", engine=engine)
    assert list(data.network.values) == ["democratic", "bump"]
    assert (data.learning_rate.dtype, data.seed.dtype) == (np.float64, np.int64)
    assert all(variable.attrs["units"] for variable in data.variables.values())
    assert (data.attrs["backend"], data.attrs["math"]) == ("cpu", "exact")
    assert data.attrs["format_version"] == data.attrs["numerics_version"] == 1
    assert "e18539" in data.attrs["references"]
    assert tomllib.loads(data.attrs["study"])["runs"] == 3


def test_one_run_has_no_sd():
    run(TINY, "--set", "runs=1", "--set", "protocol.blocks=0")
    assert [(row["runs"], row["reward_sd"]) for row in table()] == [("1", "")]


def test_the_stored_study_gives_the_same_results():
    run(SWEEP, "--set", "learning.baseline=0.1234567890123456")
    spikevote("run", "out/study.toml", "--out", "again", "--no-plots", "--threads", "1")
    assert_same_bits("out", "again")


def test_a_point_does_not_depend_on_its_sweep_or_on_the_tests():
    run(SWEEP, "--set", "record.weights=final")
    changes = [
        "learning.rate=0.5",
        "network=bump",
        "protocol.test_trials=1",
        "record.weights=final",
    ]
    run(SWEEP, *(f"--set={change}" for change in changes), out="alone")
    inside = results().weights.sel(learning_rate=0.5, network="bump")
    np.testing.assert_array_equal(inside, results("alone").weights)


def test_runs_and_comparisons_follow_their_definitions():
    run(SWEEP, "--set", "plot.compare_to=democratic", "--set", "analysis.criterion=0.6")
    reward = results().reward
    for row, curve in zip(table("runs.csv"), reward.values.reshape(-1, 3), strict=True):
        assert float(row["final_reward"]) == curve[-1]
        assert float(row["reward_area"]) == pytest.approx(np.trapezoid(curve) / 2)
        assert row["trials_to_criterion"] == (
            str(8 * np.argmax(curve >= 0.6)) if curve.max() >= 0.6 else ""
        )
    last = reward.sel(learning_rate=0.5, block=2)
    expected = scipy.stats.ttest_rel(last.sel(network="bump"), last.sel(network="democratic"))
    row = next(
        row for row in table("comparisons.csv") if (row["block"], row["measure"]) == ("2", "reward")
    )
    assert (float(row["low"]), float(row["high"])) == pytest.approx(expected.confidence_interval())


def test_saturation_and_silence_are_warned_of():
    messages = run(TINY + '[sweep]\n"neuron.threshold_mv" = [-50, -200, 200]').stderr
    assert "saturate" in messages and "at neuron.threshold_mv = -200" in messages
    assert "fall silent" in messages and "at neuron.threshold_mv = 200" in messages
    assert "warning" not in run(TINY, out="calm").stderr


def test_a_network_that_overflows_spoils_nothing():
    study = TINY + "learning.baseline = 1e20\nrecord.weights = 'final'\n"
    assert "3 networks failed" in run(study + "[sweep]\nlearning.rate = [1e30, 0]").stderr
    run(study + "learning.rate = 0", out="alone")
    data = results()
    assert data.non_finite.values.tolist() == [[1, 1, 1], [0, 0, 0]]
    assert data.weights[0].isnull().all()
    assert [row["runs"] for row in table()] == ["3", "0", "0", "3", "3", "3"]
    np.testing.assert_array_equal(data.reward[1], results("alone").reward)


def test_a_german_locale_changes_nothing(tmp_path):
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True
    )
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    run(SWEEP, plots=True)
    run(SWEEP, out="german", plots=True, env=german)
    for name in (
        "study.toml",
        "summary.csv",
        "results.nc",
        "figures/parameter.gp",
        "figures/parameter.png",
    ):
        assert Path("out", name).read_bytes() == Path("german", name).read_bytes()


def test_a_dry_run_states_the_cost_and_writes_nothing():
    output = run(SWEEP, "--dry-run").stdout
    assert all(
        word in output for word in ("points:   4", "trials:   408", "memory:", "disk:", "time:")
    )
    assert not Path("out").exists()


def test_a_folder_of_studies_runs_whole_and_quick_scales_it_down():
    Path("all").mkdir()
    Path("all/a.toml").write_text(TINY)
    Path("all/b.toml").write_text(
        'extends = "a.toml"\nruns = 9\nsweep.seed = { from = 1, to = 9, step = 1 }'
    )
    spikevote("run", "all/", "--quick", "--no-plots")
    assert results("results/all-quick/b").seed.values.tolist() == [1, 3, 5, 7, 9]
    assert (
        results("results/all-quick/b").sizes["run"]
        == results("results/all-quick/a").sizes["run"]
        == 3
    )


def test_format_1_still_opens_and_goes_on():
    shutil.copytree(ROOT / "tests/data/format-1", "old")
    assert "2 of 4 finished" in spikevote("status", "old").stdout

    spikevote("run", "old/study.toml", "--out", "fresh", "--no-plots")
    assert (
        "68 trials to do" in spikevote("run", "old/study.toml", "--out", "old", "--no-plots").stderr
    )
    assert_same_bits("old", "fresh")


@needs_gpu
def test_gpu_workers_and_the_cpu_store_the_same_bits():
    study = (
        TINY + "record.weights = 'final'\n[sweep]\nneuron.cells = [1, 33, 300]\n"
        "seed = { from = 1, to = 300, step = 1 }"
    )
    run(study, "--backend", "cuda", "--device", "0,0")
    run(study, "--backend", "cpu", out="cpu")
    assert_same_bits("out", "cpu")
    assert results().attrs["backend"] == "cuda"
    assert "no usable GPU 99" in run(study, "--device", "99", out="other", status=2).stderr
