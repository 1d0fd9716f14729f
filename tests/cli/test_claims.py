"""Scores, paired tests, and conditions at their best."""

from pathlib import Path

import numpy as np
import pytest
from command import TINY, results, run, spikevote, table
from scipy import stats

# The cost is least where `guess` meets `goal`.
BOWL = """\
shared agent:
    parameter goal = 1
    parameter guess = 0
    parameter least = 0
    constant luck = normal()
    trial state noise = 0
step 1 ms:
    agent:
        noise = 0.3 * normal() * goal + 4 / (1 + trial_number)
trial:
    run 1 ms
    measure other = 1
    measure cost = agent.least + (agent.guess - agent.goal)**2 + agent.luck + agent.noise
"""
STUDY = """
model = "bowl.model"
runs = 12
protocol = { blocks = 3, learning_trials = 4, test_trials = 0 }
analysis = { score = "cost", less_is_better = true, criterion = 1 }
[sweep]
rule = [
  { name = "a", agent.goal = 1 },
  { name = "=b", agent.goal = 2, agent.least = 0.5 },
  { name = "c", agent.goal = 3, agent.least = 0.05 },
]
agent.guess = [0, 1, 2, 3]
"""


@pytest.fixture(autouse=True)
def model():
    Path("bowl.model").write_text(BOWL)


def holm(p):
    order = np.argsort(p)
    corrected = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return corrected[np.argsort(order)]


def check_tests(rows, pairs):
    tests = [stats.ttest_rel(a, b) for a, b in pairs]
    corrected = holm(np.array([test.pvalue for test in tests]))
    for row, (a, b), test, p in zip(rows, pairs, tests, corrected, strict=True):
        names = "difference", "low", "high", "effect_size", "p_value", "p_holm"
        expected = (
            np.mean(a - b),
            *test.confidence_interval(),
            test.statistic / len(a) ** 0.5,
            test.pvalue,
            p,
        )
        assert [float(row[name]) for name in names] == pytest.approx(expected, rel=1e-9)


def test_the_score_decides_the_summaries_and_the_best_point():
    output = run(STUDY + "[plot]\nbest = 1").stdout
    found = results()
    best = found.final_cost.mean("run").stack(point=["rule", "agent_guess"]).idxmin().item()
    assert output.splitlines()[2].split()[:2] == [best[0], str(int(best[1]))]
    assert (found.final_cost == found.cost.isel(block=-1)).all()
    np.testing.assert_allclose(found.cost_area, found.cost.mean("block"))
    reached = found.learning_trials.where(found.cost <= 1).min("block").transpose(..., "run")
    assert reached.isnull().any() and reached.notnull().any()
    np.testing.assert_equal(found.trials_to_criterion.values, reached.values)
    assert [
        float(row["final_cost"]) for row in table("runs.csv")
    ] == found.final_cost.values.ravel().tolist()
    assert "measures [other, cost]" in run(STUDY, "--set=analysis.score=costs", status=2).stderr


def test_comparisons_are_tested_as_scipy_does():
    run(STUDY + '[plot]\ncompare_to = "a"')
    cost = results().final_cost.values
    rows = [
        row for row in table("comparisons.csv") if (row["block"], row["measure"]) == ("3", "cost")
    ]
    check_tests(rows, [(cost[rule, k], cost[0, k]) for rule in (1, 2) for k in range(4)])


def test_one_command_tests_each_condition_at_its_best_on_a_fresh_seed():
    Path("study.toml").write_text(STUDY)
    output = spikevote("compare", "study.toml", "--out=out", "--runs=20", "--no-plots").stdout
    rows = table("confirmation.csv")
    assert [(row["first"], row["second"]) for row in rows] == [
        ("a", "'=b"),
        ("a", "c"),
        ("'=b", "c"),
    ]
    assert rows[0]["second_point"] == "rule = =b, agent.guess = 2" and rows[0]["seed"] == "2"
    assert "(Holm, 3 tests). Better: a (lower cost)." in output

    run(STUDY, "--set=seed=2", "--set=runs=20", out="fresh")
    a, b, c = (results("fresh").final_cost.values[k, k + 1] for k in range(3))
    check_tests(rows, [(a, b), (a, c), (b, c)])

    spikevote("compare", "out", "--runs=20", "--set=plot.compare_to=c")
    check_tests(table("confirmation.csv"), [(a, c), (b, c)])
    run(STUDY, "--set=seed=5", "--overwrite")
    assert not Path("out/confirmation.csv").exists()


def test_a_numeric_axis_can_be_compared_by_name():
    Path("study.toml").write_text(
        TINY
        + "record.by_step = 'action.u'\n"
        + "sweep = { lateral.strength = [0, 1], learning.rate = [0.1, 1] }"
    )
    assert "--by" in spikevote("compare", "study.toml", status=2).stderr
    assert not Path("results").exists()
    output = spikevote("compare", "study.toml", "--by=lateral.strength", "--no-plots").stdout
    assert "\n0 less 1: " in output
