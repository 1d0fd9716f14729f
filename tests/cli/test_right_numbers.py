"""Textbook models give their known values, and a model that goes wrong says so."""

import re
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, needs_gpu, results, run, spikevote, table

BACKENDS = ["reference", "cpu", pytest.param("cuda", marks=needs_gpu)]
ONE_TRIAL = "runs = 1\nprotocol = { blocks = 0, test_trials = 1 }\n"
MODELS = sorted((ROOT / "tests/data/language/right").glob("*.model"))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_a_model_meets_what_its_comments_state(model, backend):
    text = model.read_text()
    if backend == "reference" and model.stem == "slow":
        pytest.skip("too many steps for the interpreter")
    fate = re.match(r"# (Stops|Is refused|Fails), and names (\S+)", text)
    status = {"Stops": 1, "Is refused": 2}.get(fate and fate[1], 0)
    printed = run(f"model = '{model}'\n{ONE_TRIAL}", "--backend", backend, status=status).stderr
    if fate:
        assert fate[2] in printed
        assert status or table("runs.csv")[0]["non_finite"] == "1"
        return
    stated = re.findall(r"measure (\w+) =.*# is ([-\d.e]+)(?: within ([\d.e-]+))?", text)
    assert stated
    for name, value, margin in stated:
        margin = float(margin or 1e-4 * max(1, abs(float(value))))
        assert float(table()[0][f"{name}_mean"]) == pytest.approx(float(value), abs=margin), name


def model_with(declarations="", step="x = x", trial="", measure="mean(x for p)"):
    Path("m.model").write_text(
        f"population p:\n parameter cells = 3\n state x = 0\n {declarations}\n"
        f"step 1 ms:\n p:\n  {step}\ntrial:\n run 5 ms\n {trial}\n measure m = {measure}\n"
    )
    return "model = 'm.model'\n"


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("x = p.x[i + 1]", ["m.model:7", "index 3", "3 cells", "run 0"]),
        ("x = r[i, 'b']", ["m.model:7", "[1, 1]", "empty or NA"]),
        ("assert t < 3 ms or i < 2", ["m.model:7", "cell 2"]),
    ],
)
def test_a_mistake_stops_the_run_and_names_its_place(step, words, backend):
    Path("r.csv").write_text("a,b\n1,2\n3,NA\n5,6\n")
    study = model_with("table r = 'r.csv'", step) + ONE_TRIAL
    printed = run(study, "--backend", backend, status=1).stderr
    assert all(word in printed for word in words), printed


def test_a_value_that_is_not_used_is_no_mistake_and_columns_go_by_name():
    study = (
        model_with("table r = 'r.csv'", 'let y = r[i, "b"]\n  x = y if i != 1 else 0') + ONE_TRIAL
    )
    Path("r.csv").write_text("a,b\n1,2\n3,NA\n5,7\n")
    run(study)
    assert results().m.item() == 3
    Path("r.csv").write_text("b,a\n1,2\n3,NA\n5,7\n")
    assert "different study" in run(study, status=2).stderr
    Path("r.csv").write_text("a,B\n1,2\n")
    assert 'no column "b". Did you mean "B"?' in run(study, status=2).stderr


@pytest.mark.parametrize("backend", BACKENDS)
def test_failed_and_abandoned_networks_are_counted(backend):
    study = model_with(
        "constant luck = frozen(1)", "x = 1 / (luck > 0.3)", "abandon if p.luck[0] > 0.7"
    )
    study += "protocol.blocks = 1\nplot.measures = ['m']"
    printed = run(study, "--backend", backend, plots=True)
    failed = results().non_finite.values == 1
    assert np.array_equal(failed, np.isnan(results().m[:, 1]))
    warned = int(re.search(r"(\d+) networks failed", printed.stderr)[1])
    assert 0 < warned < failed.sum() < 16 and "p.x is not finite" in printed.stderr
    last = table()[-1]
    assert (int(last["failed_runs"]), int(last["m_count"])) == (failed.sum(), 16 - failed.sum())
    assert "failed" in printed.stdout
    assert f"{failed.sum()} networks failed" in Path("out/figures/learning.gp").read_text()


def test_a_mean_over_no_members_is_a_missing_measure():
    study = model_with(step="x = trial_number", measure="mean(x for p if x > 1)")
    run(study + "runs = 1\nprotocol = { blocks = 0, test_trials = 4 }")
    assert results().m.item() == 2.5


def test_check_and_the_report_name_the_integrators():
    study = model_with("state y = 1", "x' = (x * x - y) / 9 ms\n  y' = -y / 3 ms") + ONE_TRIAL
    run(study, plots=True)
    for text in spikevote("check", "study.toml").stdout, Path("out/report.html").read_text():
        assert "p.x by the second-order exponential midpoint rule" in text
        assert "p.y exactly" in text
    assert "Runge-Kutta" in spikevote("check", "study.toml", "--set=trial.integrator=rk4").stdout


def test_delays_that_round_alike_are_pointed_out():
    study = model_with(
        "\nsynapses s from p to p:\n parameter d = 1 ms\n delay d", "x = 1 + sum(pre.x for s) / 9"
    )
    printed = run(study + ONE_TRIAL + "sweep.s.d = [0.2, 1.4, 1.5]").stderr
    assert "0.2 ms and 1.4 ms both round to 1 step" in printed
    short, one, two = results().m.values.ravel()
    assert short == one != two


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("sweep.p.idle = [1, 2]", "nothing that the model does depends on it"),
        (
            "phase = [{ blocks = 1 }, { blocks = 1 }]\nsweep.'phase.2.p.first' = [1, 2]",
            "first values",
        ),
        ("start.results = 'source'\nsweep.p.first = [1, 2]", "first values"),
    ],
)
def test_a_sweep_that_can_have_no_effect_is_refused(keys, words):
    study = model_with("parameter idle = 1\n parameter first = 1\n state y = first", "x = y")
    run(study + ONE_TRIAL, out="source")
    assert words in run(study + "runs = 1\n" + keys, status=2).stderr
    assert not Path("out").exists()


def test_a_start_with_as_many_synapses_in_other_places_is_refused():
    wired = "\nsynapses s from p to p:\n where pre.i {} post.i\n state w = pre.i"
    run(model_with(wired.format("<")) + ONE_TRIAL, out="source")
    study = model_with(wired.format(">")) + ONE_TRIAL + "start.results = 'source'"
    assert "other wiring" in run(study, status=2).stderr
