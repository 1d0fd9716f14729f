"""A short version of each study of the gallery shows its finding."""

import csv
import math

import numpy as np
from command import ROOT, results, spikevote

GALLERY = ROOT / "experiments/gallery"


def study(name, *settings, out="out"):
    words = (f"--set={setting}" for setting in settings)
    spikevote("run", GALLERY / f"{name}.toml", "--out", out, "--no-plots", *words)
    return results(out)


def last(values):
    return values.isel(block=-1).mean("run")


def test_richmond_the_vote_learns_and_a_strong_bump_does_not():
    reward = last(study("richmond2011", "runs=3", "protocol.blocks=2").reward)
    assert reward.sel(network="democratic") > max(0.85, reward.sel(network="lateral"))
    assert reward.sel(network="strong lateral") < 0.75


def test_florian_xor_is_learned_only_from_the_right_reward():
    learned, fixed, reverse = last(study("florian2007", "runs=8", "protocol.blocks=5").reward)
    assert learned > fixed + 20 and learned > reverse + 20


def test_izhikevich_late_dopamine_needs_a_lasting_tag():
    found = last(study("izhikevich2007", "runs=2", "protocol.blocks=4"))
    lasting, brief = found.chosen
    assert lasting > 1.5 * found.others[0] and brief < 1


def test_urbanczik_more_cells_help_only_with_feedback():
    found = study("urbanczik2009", "runs=4", "protocol.blocks=3", 'sweep."voters.cells"=[1, 33]')
    (one, many), (one_blind, many_blind) = last(found.correct)
    assert many > max(0.9, one) and many_blind < one_blind


def test_fremaux_the_maze_is_learned_by_trial_30():
    latency = study("fremaux2013", "runs=4", "agent=actor and critic").latency.squeeze()
    assert latency.isel(block=-1).median() < 8 < latency.sel(block=1).median()


def test_brzosko_acetylcholine_helps_only_after_the_move():
    success = study("brzosko2017", "runs=16").success
    assert (success.sel(block=10).mean("run") > 0.85).all()
    with_it, without = last(success)
    assert with_it > without + 0.2


def test_bellec_recall_needs_adaptive_cells():
    adaptive, plain = last(study("bellec2020", "runs=2", "protocol.blocks=5").accuracy)
    assert adaptive > 0.85 and plain < 0.7


def test_song_stdp_splits_the_weights_and_steadies_the_rate():
    found = last(study("song2000", "runs=1", 'sweep."inputs.rate"=[10, 40]'))
    plastic, fixed = found.rate
    assert plastic[1] < 2 * plastic[0] and fixed[1] > 20 * fixed[0]
    assert (found.split[0] > 0.5).all() and (found.split[1] < 0.25).all()


def test_vogels_inhibition_grows_to_balance_excitation():
    found = study("vogels2011", "runs=1", "protocol.blocks=3", "protocol.test_trials=0")
    plastic, fixed = last(found.rate)
    assert plastic < 20 and fixed > 100 and last(found.balance)[0] > 0.7


def test_brette_the_benchmarks_fire_as_in_brian2():
    found = study("brette2007", "runs=8", "all.inhibition=1")
    with (ROOT / "tests/data/language/brette_in_brian2.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 6
    for row in rows:
        ours = found[row["measure"]].values.ravel()
        error = math.sqrt(np.var(ours, ddof=1) / 8 + float(row["sd"]) ** 2 / int(row["runs"]))
        assert abs(ours.mean() - float(row["mean"])) < 4 * error, row
