"""Verdicts are fair."""

import shutil
import subprocess
from pathlib import Path

import pytest
from command import PROGRAM, ROOT, results, run, spikevote, table
from scipy import stats


@pytest.fixture(autouse=True)
def studies(in_an_empty_folder):
    shutil.copytree(ROOT / "tests/data/faults", ".", dirs_exist_ok=True)


def compare(study, *words, status=0):
    return spikevote("compare", study, "--out=out", "--no-plots", *words, status=status)


def test_nothing_is_best_until_the_study_says_which_way():
    printed = compare("direction.toml", status=2).stderr
    assert "analysis.score" in printed and "analysis.less_is_better" in printed
    assert not Path("out").exists()
    printed = spikevote("run", "direction.toml", "--out=out", "--set=plot.best=1").stdout
    assert "best" not in printed + Path("out/report.html").read_text().split("<img")[0]
    assert all(row["trials_to_criterion"] == "" for row in table("runs.csv"))
    assert (
        "Better: good (lower error)." in compare("out", "--set=analysis.less_is_better=true").stdout
    )


def test_a_run_with_no_score_loses():
    assert "Better: reliable (lower error)." in compare("seldom.toml").stdout
    (row,) = table("confirmation.csv")
    answered = int(row["second_runs"])
    assert (row["test"], row["first_runs"], row["runs"]) == ("sign", "32", str(answered))
    assert float(row["p_value"]) == pytest.approx(stats.binomtest(answered, 32).pvalue)
    best = spikevote("run", "seldom.toml", "--out=out", "--set=plot.best=1", "--no-plots").stdout
    assert best.splitlines()[2].startswith("reliable")


def test_conditions_meet_on_the_same_task():
    compare("difficulty.toml")
    rows = table("confirmation.csv")
    assert [row["better"] for row in rows] == list("AAAAB")
    assert [float(row["task.hard"]) for row in rows] == [0, 0.25, 0.5, 0.75, 1]
    assert "task.hard = 1 is at the edge" in compare("out", "--each", "").stdout
    assert "no axis" in compare("out", "--each=hardness", status=2).stderr


def test_a_best_value_at_the_edge_of_its_axis_is_named():
    printed = compare("edge.toml").stdout
    assert "Better: A (higher skill)." in printed
    assert (
        printed.count("edge") == 1
        and "agent.rate = 0.1 is at the edge of its axis, so B" in printed
    )


def test_a_stored_claim_stays():
    compare("edge.toml")
    claim = Path("out/confirmation.csv").read_text()
    spikevote("run", "edge.toml", "--out=out", "--set=runs=17", "--no-plots")
    assert Path("out/confirmation.csv").read_text() == claim
    compare("out")
    spikevote("run", "edge.toml", "--out=out", "--set=seed=9", "--overwrite", "--no-plots")
    kept = [path.read_text() for path in sorted(Path("out").glob("confirmation*"))]
    assert len(kept) == 2 and kept[0] == claim


def test_a_fresh_seed_trains_the_source_again():
    Path("m.model").write_text(
        "shared agent:\n parameter gain = 1\n state skill = normal()\nstep 1 ms\n"
        "trial:\n measure reward = agent.gain * agent.skill"
    )
    study = "model = 'm.model'\nprotocol = { blocks = 0, test_trials = 1 }\nruns = 4\n"
    run(study + "seed = 2", out="source")
    run(study + "seed = 3", out="fresh")
    sweep = "sweep.rule = [{ name = 'a' }, { name = 'b', agent.gain = 2 }]\nplot.best = 1"
    printed = run(study + "start.results = 'source'\n" + sweep).stdout
    compare("out")
    (row,) = table("confirmation.csv")
    assert row["seed"] == "3"
    assert float(row["first_mean"]) == pytest.approx(results("fresh").reward.mean().item())

    subprocess.run(
        printed.splitlines()[-1].replace("spikevote run", f"{PROGRAM} run"), shell=True, check=True
    )
    (confirmed,) = Path("out/confirm").glob("point-?")
    assert set((results(confirmed).reward / results("fresh").reward).values.ravel()) in ({1}, {2})
    shutil.rmtree("source")
    assert "is gone" in compare("out", status=2).stderr
