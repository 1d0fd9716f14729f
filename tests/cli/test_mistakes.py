"""Warnings about a model, and the expectations of `spikevote test`."""

from pathlib import Path

import pytest
from command import run, spikevote

GOOD = """\
shared task:
    trial state reward = 0
population inputs:
    parameter cells = 20
    trial state spike = 0
population motor:
    parameter cells = 4
    parameter threshold = 4
    trial state v = 0
    trial state spike = 0
    trial state count = 0
synapses feed from inputs to motor:
    parameter rate = 0.0001
    state w = 0.1
    trial state tag = 0
step 1 ms:
    inputs:
        spike = chance(120 Hz * dt)
    motor:
        v += sum(w for feed if pre.spike)
        spike = v > threshold
        if spike:
            v = 0
            count += 1
    feed:
        tag += pre.spike
trial:
    run 100 ms
    task:
        reward = mean(count for motor)
    if learning:
        feed:
            w += rate * task.reward * tag
    measure reward = task.reward
"""
STUDY = """
model = "net.model"
runs = 2
protocol = { blocks = 1, learning_trials = 3, test_trials = 2 }
"""


def warnings_of(old="", new="", study="", **options):
    assert old in GOOD
    Path("net.model").write_text(GOOD.replace(old, new))
    return run(STUDY + study, "--quiet", "--backend=reference", **options).stderr


def test_a_good_model_with_fast_input_draws_none():
    assert warnings_of() == ""


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("v > threshold", "v > 4", 8, 'nothing reads the parameter "threshold"'),
        ("        v += sum", "        let leak = v\n        v += sum", 20, 'the let "leak"'),
        ("mean(count for motor)", "1", 11, '"count" is neither read nor recorded'),
        ("tag += pre.spike", "w += 0", 15, '"tag" is read but never set'),
        ("        reward = mean", "        let rewad = mean", 30, 'write "reward = ..."'),
        ("    state w", "    trial state w", 33, "the next trial resets"),
    ],
)
def test_check_and_run_point_at_a_mistake(old, new, line, message):
    for text in (warnings_of(old, new), spikevote("check", "study.toml").stderr):
        assert any(f"net.model:{line}:" in own and message in own for own in text.splitlines()), (
            text
        )


def test_a_variable_may_be_there_only_to_be_recorded():
    assert warnings_of("mean(count for motor)", "1", 'record.final = ["motor.count"]') == ""
    assert spikevote("check", "net.model").stderr == ""


def test_a_run_points_at_silent_cells_and_at_weights_that_stand_still():
    text = warnings_of(study="motor.threshold = 1000", plots=True)
    for own in (text, Path("out/report.html").read_text()):
        assert "net.model:21:9" in own and "never fired" in own
        assert "net.model:33:13" in own and "never changed" in own


def test_a_control_among_other_points_is_no_mistake():
    assert warnings_of(study='[sweep]\n"motor.threshold" = [4, 1000]') == ""


def test_cells_that_fire_only_while_learning_have_fired():
    teacher = "learning and v > threshold"
    assert warnings_of("v > threshold", teacher) == ""


def test_driven_cells_can_saturate():
    assert "motor saturate" in warnings_of(study="motor.threshold = 1")
    assert warnings_of(study="motor.threshold = 1\nanalysis.saturation = 400") == ""


SWEEP = """
[sweep]
cells = [{ name = "loud, as usual" }, { name = "silent", motor.threshold = 1000 }]
"feed.rate" = [0, 0.0001]
"""


def check(expectation, status, model=GOOD):
    Path("net.model").write_text(model)
    Path("study.toml").write_text(f"{STUDY}{SWEEP}[[expect]]\n{expectation}")
    done = spikevote("test", ".", "--backend=reference", status=status)
    assert sorted(path.name for path in Path().iterdir()) == ["net.model", "study.toml"]
    return done.stdout + done.stderr


def test_expectations_are_checked_at_their_points():
    reward = 'measure = "reward"\n'
    assert check(reward + 'at = "cells=silent"\nnear = 0\nwithin = 0', 0).count("met: ") == 2
    at_one = 'at = "cells=loud, as usual, feed.rate=0"\nblock = 0\nabove = 3\nbelow = 8'
    assert check(reward + at_one, 0).count("met: ") == 1
    missed = check(reward + "above = 3", 1)
    assert missed.count("MISSED") == 2 and "expected above 3, found 0 in 2 runs" in missed


def test_a_failed_run_misses():
    model = GOOD.replace("    run 100 ms\n", "    run 100 ms\n    abandon if learning\n")
    assert "2 runs failed" in check('measure = "reward"\nabove = -1', 1, model)


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ('measure = "rewrd"\nabove = 1', 'Did you mean "reward"'),
        ('measure = "reward"', 'needs "above"'),
        ('measure = "reward"\nnear = 1', 'with "within"'),
        ('measure = "reward"\nover = 1', 'unknown key "over"'),
        ('measure = "reward"\nabove = 1\nblock = 2', "the last block is 1"),
        ('measure = "reward"\nabove = 1\nat = "cells=quiet"', 'no condition "cells=quiet"'),
    ],
)
def test_a_wrong_expectation_is_refused(expectation, message):
    assert message in check(expectation, 2)
