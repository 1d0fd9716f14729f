"""A short version of each study of the gallery meets the study's own expectations."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command import ROOT, needs_gpu, results, run, spikevote, table

GALLERY = ROOT / "experiments/gallery"
SHORT = {
    "richmond2011": ["runs=3", "protocol.blocks=2"],
    "florian2007": ["runs=8", "protocol.blocks=5"],
    "izhikevich2007": ["runs=2", "protocol.blocks=4"],
    "urbanczik2009": ["runs=4", "protocol.blocks=3", 'sweep."voters.cells"=[1, 33]'],
    "fremaux2013": ["runs=4"],
    "brzosko2017": ["runs=16"],
    "bellec2020": ["runs=2", "protocol.blocks=5"],
    "song2000": ["runs=1", 'sweep."inputs.rate"=[10, 40]'],
    "vogels2011": ["runs=1", "protocol.blocks=3", "protocol.test_trials=0"],
    "brette2007": ["runs=8", 'sweep."all.inhibition"=[0, 1]'],
    "brunel2000": ["runs=1"],
    "diesmann1999": ["runs=2", 'sweep."packet.cells"=[30, 70]'],
    "rules_on_tasks": ["runs=8", "protocol.blocks=4"],
    "worm/cook2019": [],
}


def checked(study, *settings, status=0):
    done = spikevote("test", study, *(f"--set={setting}" for setting in settings), status=status)
    assert status != 0 or "warning" not in done.stderr, done.stderr
    return done.stdout


def test_every_study_is_among_these():
    assert {path.stem for path in GALLERY.glob("*.toml")} <= set(SHORT)


@pytest.mark.parametrize("name", SHORT)
def test_the_finding_and_its_control_hold(name):
    assert checked(GALLERY / f"{name}.toml", *SHORT[name]).count("met: ") >= 2


def test_a_broken_rule_misses_them():
    shutil.copy(GALLERY / "florian2007.toml", ".")
    model = (GALLERY / "xor.model").read_text()
    Path("xor.model").write_text(model.replace("rule.rate * task.reward * z", "rule.rate * z"))
    assert "MISSED" in checked("florian2007.toml", *SHORT["florian2007"], status=1)


def test_words_are_learned_from_a_file_of_spikes():
    subprocess.run([sys.executable, GALLERY / "words/make_words.py", "."], check=True)
    files = "task.train=train.h5", "task.test=test.h5"
    assert checked(GALLERY / "words/words.toml", "runs=4", *files).count("met: ") == 2


def test_a_small_microcircuit_fires_in_every_layer():
    small = "--set=cortex.cells=2000", "--set=runs=1", "--set=task.duration=0.2"
    spikevote("run", GALLERY / "microcircuit/potjans2014.toml", *small, "--out=out", "--no-plots")
    assert all(results()[name] > 1 for name in ("l23e", "l4e", "l5e", "l6e"))


def test_a_steady_network_is_plausible_and_one_whose_weights_drift_is_not():
    study = f"""
        model = "{GALLERY}/searches/confavreux.model"
        runs = 1
        protocol = {{ blocks = 1, learning_trials = 1, test_trials = 0 }}
        task = {{ settling = 0.3, scoring = 3 }}
        sweep.hh.alpha = [0, 0.7]
    """
    run(study)
    last = results().isel(block=-1).squeeze()
    assert list(last.plausible) == [1, 0] and all(last.e_rate > 1) and all(last.h_rate > 1)


@needs_gpu
@pytest.mark.parametrize("name", ["microcircuit/potjans2014", "searches/confavreux2023_published"])
def test_a_large_network_has_its_published_rates(name):
    assert checked(GALLERY / f"{name}.toml").count("met: ") >= 6


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("jordan2021_means", ["protocol.learning_trials=20"]),
        ("tuned_rules", ["protocol.learning_trials=10", "task.like=ring"]),
        ("confavreux2023", ["task.settling=0.1", "task.scoring=0.2"]),
    ],
)
def test_a_search_has_a_quick_form(name, settings):
    words = (f"--set={setting}" for setting in settings)
    spikevote("run", GALLERY / f"searches/{name}.toml", "--quick", "--out=out", *words)
    assert len(table("candidates.csv")) >= 8 and Path("out/figures/search.png").exists()
