"""A figure or a record may aggregate, but never alias or omit."""

import re
from pathlib import Path

import numpy as np
import pytest
from command import NET, NET_STUDY, ROOT, TINY, needs_gpu, results, run

RHYTHM = f"""
model = '{ROOT}/tests/data/faults/rhythm.model'
runs = 1
protocol = {{ blocks = 0, test_trials = 1 }}
record.by_step = ["p.spike"]
"""


def data_of(figure):
    script = Path(f"out/figures/{figure}.gp").read_text()
    return [
        np.loadtxt(block.splitlines()) for block in re.findall(r"<< e\n(.*?)\ne\n", script, re.S)
    ]


@pytest.mark.parametrize("every", [1, 4])
def test_a_rhythm_in_the_odd_cells_is_drawn_as_it_is(every):
    run(RHYTHM + f"record.step_every = {every}", plots=True)
    dots, rate = data_of("traces")
    assert len(dots) == np.count_nonzero(results().p_spike_by_step) > 30_000
    assert set(dots[:, 1] % 2) == {1}
    spectrum = np.abs(np.fft.rfft(rate[:, 1] - rate[:, 1].mean()))
    assert np.fft.rfftfreq(len(rate), every / 1000)[spectrum.argmax()] == 40
    assert rate[:, 1].mean() == pytest.approx(
        results().p_spike_by_step.sum().item() / 2000, rel=0.01
    )


def test_a_crowded_raster_counts_every_spike():
    run(RHYTHM + "p.cells = 5000", plots=True)
    assert data_of("traces")[0][:, 2].sum() == results().p_spike_by_step.sum()


@pytest.mark.parametrize("backend", ["reference", "cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(
    ("study", "group"),
    [(NET_STUDY, "cells"), (TINY + "neuron.threshold_mv = -70\n", "action")],
    ids=["model", "built-in"],
)
def test_spikes_between_kept_steps_are_counted(study, group, backend):
    Path("net.model").write_text(NET)
    study += f"record.by_step = ['{group}.spike']\n"
    run(study, "--backend", backend, out="all")
    run(study + "record.step_every = 3", "--backend", backend)
    spikes = results("all")[f"{group}_spike_by_step"].values[0, 0]
    assert spikes[18:].sum() > 0  # The 20 steps leave two over.
    expected = np.add.reduceat(spikes, range(0, 18, 3))
    np.testing.assert_array_equal(results()[f"{group}_spike_by_step"].values[0, 0], expected)


STEADY = """
population cells:
    parameter cells = 2
    state drive = 5 Hz * (1 + i)    # input rate
step 1 ms:
    cells:
        drive += 0 Hz
trial:
    run 10 ms
    measure total = sum(drive for cells) in Hz
"""
STEADY_STUDY = "model = 'steady.model'\nruns = 2\nprotocol = { blocks = 3, learning_trials = 2 }\n"


def test_traces_name_their_cells_and_take_the_declared_unit_and_comment():
    Path("steady.model").write_text(STEADY.replace("5 Hz * (1 + i)", "5 Hz"))
    run(STEADY_STUDY + "record.by_step = ['cells.drive']", plots=True)
    script = Path("out/figures/traces.gp").read_text()
    assert "cells: input rate (Hz)" in script
    assert '"cell 0"' in script and '"cell 1"' in script
    np.testing.assert_allclose(data_of("traces")[0][:, 1], 5, rtol=1e-5)
    assert results().cells_drive_by_step.units == "kHz"


def test_a_run_without_learning_has_a_learning_curve_only_on_request():
    Path("steady.model").write_text(STEADY)
    run(STEADY_STUDY, plots=True)
    assert not Path("out/figures/learning.png").exists()
    methods = Path("out/report.html").read_text().split("Methods")[-1]
    assert "without learning" in methods and "block" not in methods
    run(STEADY_STUDY + "plot.measures = ['total']", plots=True)
    assert Path("out/figures/learning.png").exists()
