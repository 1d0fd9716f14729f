"""A model in the language is a study like any other."""

import csv
import itertools
import random
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import (
    HAS_GPU,
    NET,
    NET_STUDY,
    PROGRAM,
    ROOT,
    assert_same_bits,
    results,
    run,
    spikevote,
    table,
    trials_simulated,
)

CASES = ROOT / "tests/data/language"
BACKENDS = ["reference", "cpu"] + ["cuda"] * HAS_GPU


@pytest.fixture(autouse=True)
def net(in_an_empty_folder):
    Path("net.model").write_text(NET)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("case", ["equations", "expressions", "order", "protocol", "synapses"])
def test_the_worked_cases(case, backend):
    words = "--out=out", "--no-plots", "--backend", backend
    spikevote("run", CASES / f"{case}.toml", *words, "--set=trial.integrator=exponential_euler")
    with (CASES / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["case"] == case]
    found = table()
    assert rows
    for row in rows:
        value = found[int(row["block"])][row["measure"] + "_mean"]
        expected = pytest.approx(float(row["value"] or "nan"), rel=1e-4, abs=1e-4, nan_ok=True)
        assert float(value or "nan") == expected, row


@pytest.mark.parametrize(
    ("name", "measure"),
    [("vote", "reward"), ("xor", "solved"), ("critic", "latency"), ("distal", "rate")],
)
def test_the_example_models_run_and_are_drawn(name, measure):
    short = ["runs=2", "protocol.blocks=2", "protocol.learning_trials=1"]
    short += ["task.limit=1"] * (name == "critic")
    study = CASES / f"{name}.toml"
    assert "warning" not in spikevote("run", study, *(f"--set={s}" for s in short)).stderr
    found = results(f"results/{name}")
    assert np.isfinite(found[measure].sel(block=2)).all()
    assert found.attrs["model"] == (ROOT / f"experiments/gallery/{name}.model").read_text()
    assert Path(f"results/{name}/figures/learning.png").stat().st_size > 5000


def test_a_bare_model_can_be_run_checked_and_turned_into_a_study():
    short = ["--set=runs=2", "--set=protocol.learning_trials=2", "--no-plots"]
    spikevote("run", "net.model", *short)
    keys = spikevote("params", "net.model").stdout
    assert "of the spontaneous spikes" in keys and "Hz" in keys and "learning.rate" not in keys
    run(keys, *short[:2])
    assert_same_bits("out", "results/net")
    report = spikevote("check", "net.model").stdout
    assert "cells: 12 cells" in report and "links: about" in report and "memory:" in report
    assert "// line 22" in spikevote("check", "net.model", "--source").stdout
    assert "roughly" in run(NET_STUDY, "--dry-run", out="nowhere").stdout
    assert not Path("nowhere").exists()
    (timing,) = csv.DictReader(spikevote("bench", "study.toml").stdout.splitlines())
    assert float(timing["steps_per_second"]) > 0 and timing["networks"] == "3"


def test_each_point_of_a_sweep_is_what_it_would_be_alone():
    sweep = """
    [sweep]
    "cells.cells" = [5, 40]
    "trial.dt_ms" = [1, 0.5]
    kind = [{ name = "fixed", links.gain = 0 }, { name = "dense", links.share = 1 }]
    """
    run(NET_STUDY + sweep)
    run(NET_STUDY + "cells.cells = 40\ntrial.dt_ms = 0.5\nlinks.share = 1", out="alone")
    point = results().sel(cells_cells=40, trial_dt_ms=0.5, kind="dense")
    np.testing.assert_array_equal(point.weight, results("alone").weight)
    assert (results().weight.sel(kind="fixed").std("block") < 1e-12).all()
    run(NET_STUDY + 'sweep."cells.rate" = { from = 1, to = 9, count = 9 }', "--quick", out="quick")
    assert results("quick").sizes["cells_rate"] == 5


def test_a_phase_keeps_the_state_and_cannot_change_the_structure():
    phases = "[[phase]]\nblocks = 1\n[[phase]]\nblocks = 1\n"
    study = NET_STUDY.replace("blocks = 2, ", "") + phases
    run(study + "links.gain = 0")
    weight = results().weight
    assert (weight.sel(block=1) > weight.sel(block=0)).all()
    np.testing.assert_array_equal(weight.sel(block=2), weight.sel(block=1))
    for key in ("links.share = 0.2", "cells.cells = 3", "trial.dt_ms = 0.5"):
        assert key.split()[0] in run(study + key, out="other", status=2).stderr


def test_a_study_grows_starts_another_and_runs_in_shards():
    assert trials_simulated(run(NET_STUDY, "--backend=reference")) == 3 * 34
    assert trials_simulated(run(NET_STUDY, "--set=runs=4")) == 34
    run(NET_STUDY + "start.results = 'out'", out="next")
    assert trials_simulated(run(NET_STUDY, "--set=runs=4", "--set=protocol.blocks=4")) == 4 * 28
    np.testing.assert_array_equal(
        results("next").weight, results().weight.sel(block=[2, 3, 4], run=[0, 1, 2])
    )
    for shard in ("1/2", "2/2"):
        run(NET_STUDY, "--set=runs=4", "--set=protocol.blocks=4", "--shard", shard, out="shards")
    spikevote("merge", "shards", "--no-plots")
    assert_same_bits("out", "shards")


def test_kills_and_changes_of_back_end_change_no_bit():
    study = NET_STUDY.replace(
        "blocks = 2, learning_trials = 8", "blocks = 60, learning_trials = 300"
    )
    study += "store.checkpoint_s = 0\nlinks.gain = 1e-5"
    unbroken = trials_simulated(run(study, out="unbroken"))
    moments = random.Random(14)
    for backend in itertools.islice(itertools.cycle(BACKENDS), 4):
        command = [PROGRAM, "run", "study.toml", "--out", "out", "--quiet", "--backend", backend]
        known = set(Path("out/parts").glob("*.part"))
        process = subprocess.Popen(command)
        while set(Path("out/parts").glob("*.part")) <= known and process.poll() is None:
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.01))
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert 0 < trials_simulated(run(study)) < unbroken
    assert_same_bits("out", "unbroken")


def test_only_an_edit_that_matters_makes_another_model():
    run(NET_STUDY)
    for text in (
        "\ufeff" + NET.replace("\n", "\r\n"),
        NET.replace("    ", "\t"),
        NET.replace("    ", "  ").replace(" * ", "*") + "# A remark\n",
    ):
        Path("net.model").write_bytes(text.encode())
        assert trials_simulated(run(NET_STUDY)) == 0
    for old, new in (("0.01 * u", "0.02 * u"), ("gain = 0.01", "gain = 0.02")):
        Path("net.model").write_text(NET.replace(old, new))
        assert "--overwrite" in run(NET_STUDY, status=2).stderr
    spikevote("run", "out/study.toml", "--out", "again", "--no-plots")
    assert_same_bits("out", "again")


def test_names_and_comments_stay_text_in_generated_code():
    run(NET_STUDY)
    renamed = NET.replace("count", "float").replace("gain", "while").replace("duration", "main")
    Path("net.model").write_text(renamed.replace("spontaneous spikes", '*/ " ??/ \\'))
    run(NET_STUDY, out="renamed")
    assert table(folder="renamed") == table()


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,2\n3,4\n",
        "\ufeffa\tb\r\n1.5\t2\r\n3\t4\r\n",
        "sep=;\na;b\n1,5;2\n3;4\n",
        "My table\n\na,b\n1.5,2\n3,4\n\n",
        "# a,b\n1.5e0,2\n3,4\n",
        ",a,b\n0,1.5,2\n1,3,4\n",
    ],
)
def test_a_table_as_people_save_it(text):
    Path("numbers.csv").write_bytes(text.encode())
    Path("net.model").write_text(
        'shared task:\n    table x = "numbers.csv"\n    state y = 0\n'
        "step 1 ms:\n    task:\n        y = 1\n"
        "trial:\n    measure all = task.x[0, 0] + 10 * task.x[1, 1] + 100 * rows(task.x)\n"
    )
    run(NET_STUDY, "--backend=reference")
    assert (results()["all"] == 241.5).all()


@pytest.mark.parametrize(
    ("extra", "words", "cause"),
    [
        ("learning.rate = 0.1", [], "built-in model"),
        ("links.gian = 0.1", [], '"links.gain"'),
        ("", ["--math", "fast"], "fast"),
        ("sweep.model = ['net.model', 'net.model']", [], "model"),
        ("task.duration = -1", [], "net.model:30"),
        ("cells.cells = 1048576\nlinks.share = 1", [], "TB"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(extra, words, cause):
    assert cause in run(NET_STUDY + extra, *words, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("backend", BACKENDS)
def test_what_goes_wrong_only_while_running(backend):
    Path("net.model").write_text(NET.replace("run task.duration", "run (9 - trial_number) * 1 ms"))
    message = run(NET_STUDY + "store.checkpoint_s = 0", "--backend", backend, status=1).stderr
    assert "net.model:30" in message and "negative" in message
    assert "3 under way" in spikevote("status", "out").stdout

    Path("net.model").write_text(
        NET.replace("clip(w + gain * pre.spike * post.u, 0, 1)", "w / gain")
    )
    sweep = "sweep.links.gain = [1, 0]"
    message = run(NET_STUDY + sweep, "--backend", backend, out="blown").stderr
    assert "finite" in message and "links.gain" in message
    finite = np.isfinite(results("blown").weight.sel(block=2))
    assert finite.sel(links_gain=1).all() and not finite.sel(links_gain=0).any()
