"""Searches: what they find, and that only their seed decides it."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import PROGRAM, TINY, results, run, spikevote, table, trials_simulated

BOWL = """
shared f:
    parameter x = 0
    parameter y = 1
    parameter n = 1
    parameter centre = 0.3
    parameter noise = 0
    parameter length = 1 ms
    formula rule(R, E) = R
step 1 ms
trial:
    run f.length
    abandon if f.x > 1.5
    measure reward = (-(f.x - f.centre)**2 - log(f.y / 0.01)**2 / 50 - (f.n - 3)**2 / 50
                      + f.noise * frozen(1e6 * f.x))
    measure miss = abs(f.rule(3, 5) - 10) + abs(f.rule(-2, 7) + 21) + abs(f.rule(0.5, -4) - 2)
"""
STUDY = """
model = "bowl.model"
runs = 2
protocol = { blocks = 0, test_trials = 1 }
"""
CMA = """
[search]
method = "cma"
budget = 400
[search.over]
"f.x" = { from = -2, to = 2 }
"f.y" = { from = 1e-4, to = 10, scale = "log" }
"f.n" = { from = 0, to = 9, scale = "whole" }
"""
SOBOL = CMA.replace("cma", "sobol").replace("400", "64")
FORMULA = """
analysis = { score = "miss", less_is_better = true }
[search]
method = "formula"
budget = 600
[search.over]
"f.rule" = { operators = "+ - * /", constants = [1], size = 9 }
"""


@pytest.fixture(autouse=True)
def model():
    Path("bowl.model").write_text(BOWL)


def candidates(folder="out"):
    return table("candidates.csv", folder)


def test_cma_finds_each_points_best_and_leaves_a_study_of_them():
    run(STUDY + '[sweep]\n"f.centre" = [0.3, -1]' + CMA)
    assert list(candidates()[0]) == [
        "f.centre",
        "candidate",
        "f.x",
        "f.y",
        "f.n",
        "score",
        "failed",
    ]
    assert results().reward.sizes == {"f_centre": 2, "candidate": 400, "run": 2, "block": 1}
    for row in table("best.csv"):
        assert float(row["f.x"]) == pytest.approx(float(row["f.centre"]), abs=0.02)
        assert float(row["f.y"]) == pytest.approx(0.01, rel=0.2) and row["f.n"] == "3"
    spikevote("run", "out/best.toml", "--out=best", "--no-plots")
    scores = [float(row["score"]) for row in table("best.csv")]
    assert list(results("best").reward[:, 0, 0]) == scores


@pytest.mark.parametrize("search", [CMA, SOBOL, FORMULA], ids=["cma", "sobol", "formula"])
def test_a_larger_budget_goes_on_from_a_smaller_on_any_back_end(search):
    run(STUDY + search, "--set=search.budget=150", "--backend=reference", out="whole")
    run(STUDY + search, "--set=search.budget=103")
    assert candidates() == candidates("whole")[:103]
    more = run(STUDY + search, "--set=search.budget=150", "--threads=1")
    assert candidates() == candidates("whole") and table("best.csv") == table("best.csv", "whole")
    assert trials_simulated(more) <= 2 * (47 + 6)
    assert "different study" in run(STUDY + search, "--set=seed=5", status=2).stderr


def test_a_search_survives_a_kill():
    slow = STUDY + "f.length = 3e5\nstore.checkpoint_s = 0" + CMA.replace("400", "70")
    run(slow, "--backend=reference", out="whole")
    words = [PROGRAM, "run", "study.toml", "--out=out", "--backend=reference", "--quiet"]
    with subprocess.Popen(words) as child:
        while len(list(Path("out/parts").glob("*.part"))) < 2 and child.poll() is None:
            time.sleep(0.002)
        child.send_signal(signal.SIGKILL)
    assert "The search has reached" in spikevote("status", "out").stdout
    run(slow)
    assert candidates() == candidates("whole")


def test_sobol_runs_in_shards_and_cma_cannot():
    run(STUDY + SOBOL, out="whole")
    run(STUDY + SOBOL, "--shard=1/2")
    assert "Missing or unfinished shards, of 2: 2" in spikevote("merge", "out", status=1).stderr
    run(STUDY + SOBOL, "--shard=2/2")
    spikevote("merge", "out", "--no-plots")
    assert candidates() == candidates("whole") and table("best.csv") == table("best.csv", "whole")
    assert "128" in run(STUDY + SOBOL, "--dry-run", out="dry").stdout
    assert "can't run in shards" in run(STUDY + CMA, "--shard=1/2", out="no", status=2).stderr


def test_failed_candidates_are_counted_and_rank_last():
    done = run(STUDY + "f.centre = 2" + SOBOL)
    failed = [row for row in candidates() if float(row["f.x"]) > 1.5]
    assert len(failed) == 8 and all(row["failed"] == "2" and not row["score"] for row in failed)
    assert "8 of 64 candidates" in done.stdout and float(table("best.csv")[0]["f.x"]) <= 1.5


def test_the_reported_score_has_none_of_the_luck():
    luck = STUDY + 'runs = 1\nf.noise = 1000\n[sweep]\n"f.n" = { from = 1, to = 40, step = 1 }'
    run(luck.replace("runs = 2", "") + SOBOL.split('"f.y"')[0].replace("to = 2", "to = 1"))
    best = table("best.csv")
    assert min(float(row["score_in_search"]) for row in best) > 750
    assert max(float(row["score"]) for row in best) < max(
        float(row["score_in_search"]) for row in best
    )
    assert {row["fresh_seed"] for row in best} == {"3"}


def test_a_formula_is_found_simplified_and_tried_once():
    run(STUDY + FORMULA)
    assert table("best.csv")[0]["f.rule"] == "(R - 1) * E"
    arguments = np.random.default_rng(1).normal(size=(2, 4))
    values = {
        tuple(
            np.round(eval(row["f.rule"], dict(zip("RE", arguments, strict=True))) + np.zeros(4), 6)
        )
        for row in candidates()
    }
    # Only quotients of sums can be equal in a way that multiplying out doesn't show.
    assert len(values) >= 0.97 * 600


def test_compare_takes_a_search_and_names_an_edge():
    sweep = '[sweep]\nplace = [{ name = "near" }, { name = "far", f.centre = -3 }]'
    run(STUDY + "f.noise = 0.01\n" + sweep + CMA, plots=True)
    verdict = spikevote("compare", "out", "--runs=6").stdout
    assert "Better: near (higher reward)" in verdict and "fresh seed 4" in verdict
    assert verdict.count("is at the edge of its range") == 1
    figures = {path.name for path in Path("out/figures").glob("*.png")}
    assert figures == {"search.png", "search_keys.png", "search_pairs.png"}
    assert "CMA-ES" in Path("out/report.html").read_text()
    spikevote("plot", "out")


def test_the_built_in_model_is_searched_by_the_area_of_its_curve():
    over = '[search.over]\n"learning.rate" = { from = 0.001, to = 1, scale = "log" }\n'
    over += '"neuron.cells" = { from = 4, to = 12 }'
    run(f'{TINY}analysis.score = "reward_area"\n[search]\nmethod = "sobol"\nbudget = 6\n{over}')
    scores = [float(row["score"]) for row in candidates()]
    np.testing.assert_allclose(scores, results().reward_area.mean("run"))
    assert len({row["neuron.cells"] for row in candidates()}) > 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("from = -2, to = 2", "from = 2, to = -2", '"from" must be less than "to"'),
        ("from = 1e-4", "from = 0", "must be above 0"),
        ("to = 9,", "to = 9.5,", "must end in whole numbers"),
        ("to = 2 }", "too = 2 }", '"too" can\'t stand here'),
        ('"f.x"', '"f.z"', 'unknown key "f.z"'),
        ('"f.x"', '"runs"', "belongs to the whole study"),
        ('"f.x"', '"f.rule"', 'needs method = "formula"'),
        ("[search]", '[sweep]\n"f.x" = [1, 2]\n[search]', "both swept and searched"),
        ("budget = 400", "", "needs a budget"),
        ("budget", "bugdet", 'unknown key "search.bugdet"'),
        ("cma", "bayes", '"sobol" or "cma" or "formula"'),
    ],
)
def test_a_wrong_search_is_refused_before_anything_is_written(old, new, message):
    assert message in run(STUDY + CMA.replace(old, new), status=2).stderr
    assert not Path("out").exists()


def test_a_search_must_know_which_way_is_better():
    Path("bowl.model").write_text(BOWL.replace("reward", "height"))
    assert "analysis.less_is_better" in run(STUDY + CMA, status=2).stderr
