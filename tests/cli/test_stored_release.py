"""What the release with the language's numerics 1 stored."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from command import ROOT, results, spikevote, table, trials_simulated

import spikevote as package


@pytest.fixture(autouse=True)
def stored(in_an_empty_folder):
    shutil.copytree(ROOT / "tests/data/release-5ec4370", ".", dirs_exist_ok=True)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("folder", ["net", "next", "refused", "builtin", "stimuli"])
def test_it_opens_whole_even_if_it_could_no_longer_run(folder):
    before, rows = package.load(folder).load(), table(folder=folder)
    assert "The study is complete." in spikevote("status", folder).stdout
    spikevote("merge", folder, "--no-plots")
    xr.testing.assert_equal(results(folder), before)
    assert results(folder).attrs["numerics_version"] == 1
    assert all(
        old.items() <= new.items() for old, new in zip(rows, table(folder=folder), strict=True)
    )
    spikevote("plot", folder)
    assert Path(folder, "figures/learning.png").exists()


def test_old_and_new_numbers_never_mix():
    before = contents("net")
    for words in (["net.toml"], ["net.toml", "--set=runs=3"], ["net/study.toml"]):
        printed = spikevote("run", *words, "--out=net", status=2).stderr
        assert all(way in printed for way in ("another folder", "start.results", "--overwrite"))
    assert contents("net") == before
    assert "numerics 2" in spikevote("run", "net/study.toml", "--out=again", "--no-plots").stderr
    spikevote("run", "net.toml", "--out=net", "--overwrite", "--no-plots")
    xr.testing.assert_equal(results("net"), results("again"))
    assert results("net").attrs["numerics_version"] == 2


def test_a_new_study_starts_from_its_weights_and_wiring():
    spikevote("run", "next.toml", "--out=new", "--no-plots")
    for measure in ("wiring", "weight"):
        np.testing.assert_allclose(
            results("new")[measure][..., 0], results("net")[measure][..., -1], rtol=1e-6
        )


def test_the_built_in_model_grows_with_the_same_bits():
    grown = "builtin.toml", "--set=runs=3", "--set=protocol.blocks=2", "--no-plots"
    added = trials_simulated(spikevote("run", *grown, "--out=builtin"))
    assert added == trials_simulated(spikevote("run", *grown, "--out=whole")) - 2 * 10
    xr.testing.assert_equal(results("builtin"), results("whole"))


def test_a_pickle_keeps_its_state_and_wiring_and_goes_on():
    networks = pickle.loads(Path("networks.pickle").read_bytes())
    for name, values in np.load("networks.npz").items():
        np.testing.assert_array_equal(networks[name], values)
    twin = pickle.loads(pickle.dumps(networks))
    np.testing.assert_equal(networks.trial(2), twin.trial(2))
    assert np.nanmax(networks["links.w"] - np.load("networks.npz")["links.w"]) > 0
