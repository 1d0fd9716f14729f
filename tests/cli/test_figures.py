"""Figures and the report."""

import html
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from command import NET, NET_STUDY, ROOT, TINY, results, run, spikevote, table
from matplotlib.image import imread

NASTY = "a_b `touch ran` \"q\" 's' \\n 5% @1 ;07 $y é<b>&"


def figures():
    scripts = sorted(Path("out/figures").glob("*.gp"))
    for script in scripts:
        assert script.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert script.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    return [script.stem for script in scripts]


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("", ["learning"]),
        ("sweep.seed = [1]", ["learning"]),
        ("sweep.neuron.resets = [true, false]", ["learning", "parameter"]),
        (
            "sweep.neuron.cells = [1, 4]\nplot.compare_to = 'neuron.cells=4'\n"
            "record.weights = 'final'",
            ["difference", "learning", "parameter", "weights"],
        ),
        (
            "plot.measures = ['rate']\n[sweep]\nseed = { from = 1, to = 9, step = 1 }\n"
            "learning.rate = { from = 1, to = 7, step = 1 }",
            ["learning-rate", "map"],
        ),
        ("record = { profiles = 'first', traces = 'first' }", ["learning", "profiles", "raster"]),
        (
            "learning = { rate = 1e30, baseline = 1e30 }\nsweep.seed = [1, 2]",
            ["learning", "parameter"],
        ),
    ],
)
def test_the_sweeps_shape_chooses_the_figures(study, expected):
    run(TINY + study, plots=True)
    assert figures() == expected
    assert Path("out/report.html").read_text().count("data:image/png;base64,") == len(expected)


def test_a_log_range_gets_a_log_axis():
    run(TINY + "sweep.learning.rate = { from = 1, to = 4, count = 3, scale = 'log' }", plots=True)
    assert "set logscale x" in Path("out/figures/parameter.gp").read_text()


def test_users_text_stays_text():
    quoted = f"'''{NASTY} '''"
    folder = f"my {NASTY}"
    run(
        f"{TINY}plot.title = {quoted}\nsweep.'né t' = [{{ name = {quoted} }}, {{ name = 'b' }}]",
        out=folder,
        plots=True,
    )
    assert not list(Path().rglob("ran"))
    assert table(folder=folder)[0]["né t"] == NASTY + " "
    page = Path(folder, "report.html").read_text()
    assert "<b>" not in page and NASTY in html.unescape(page)
    title = re.search(
        r'layout \S+ title ("[^"]*")', Path(folder, "figures/learning.gp").read_text()
    )[1]
    printed = subprocess.run(["gnuplot"], input=f"print {title}", capture_output=True, text=True)
    assert printed.stderr == NASTY + " \n"


@pytest.mark.parametrize("folder", ["/usr/bin", ROOT / "build/gnuplot-6/bin"], ids=["system", "6"])
def test_no_text_blots_a_figure(folder):
    if not Path(folder, "gnuplot").exists():
        pytest.skip(f"no gnuplot in {folder}")
    environment = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
    study = 'plot.title = "#1;2 \\u0378\\u0007"\nsweep = { seed = [1, 2], learning.rate = [1, 2] }'
    run(TINY + study, plots=True, env=environment)
    black = imread("out/figures/map.png")[..., :3].max(axis=-1) < 0.1
    assert 0 < black.mean() < 0.02
    title = re.search(r'layout \S+ title ("[^"]*")', Path("out/figures/map.gp").read_text())[1]
    printed = subprocess.run(
        ["gnuplot"], input=f"print {title}\n", capture_output=True, text=True, env=environment
    )
    assert printed.stderr == "#1;2 ? \n"


def test_the_confirming_command_runs_the_best_point_on_a_fresh_seed():
    output = run(
        TINY + 'plot.best = 1\n[sweep]\nlearning.rate = [0, 0.5]\nnet = [{ name = "it\'s" }]',
        out="my out",
    ).stdout
    words = shlex.split(output.splitlines()[-1])
    best = results("my out").reward.isel(block=-1).mean("run").idxmax("learning_rate").item()
    spikevote(*words[1:], "--no-plots")
    study = results(words[-1]).attrs["study"]
    assert "seed = 2\n" in study and f"\nrate = {best}\n" in study and "[sweep]" not in study


def test_without_gnuplot_the_results_are_saved_and_can_be_drawn_later():
    message = run(TINY, plots=True, env={**os.environ, "PATH": ""}).stderr
    assert "spikevote plot out" in message and results().reward.notnull().all()
    spikevote("plot", "out", "--set", "plot.title=Later")
    assert figures() == ["learning"]
    assert "<h1>Later</h1>" in Path("out/report.html").read_text()


def texts(name):
    """Each word of a figure's PDF, with its box in points."""
    page = subprocess.run(
        ["pdftotext", "-bbox", f"out/figures/{name}.pdf", "-"], capture_output=True, text=True
    ).stdout
    words = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', page)
    size = [float(side) for side in re.search(r'width="(.*?)" height="(.*?)"', page).groups()]
    return size, [(html.unescape(word), *map(float, box)) for *box, word in words]


SWEEP = """
[sweep]
net = [{ name = "democratic", lateral.strength = 0 }, { name = "lateral" }]
neuron.tau_ms = [5, 10, 20]
learning.rate = { from = 1e-5, to = 2e-5, count = 4 }
"""


@pytest.mark.parametrize("folder", ["/usr/bin", ROOT / "build/gnuplot-6/bin"], ids=["system", "6"])
@pytest.mark.parametrize("width_cm", [8.5, 17])
def test_a_journals_column_has_true_lettering_that_never_collides(folder, width_cm):
    if not Path(folder, "gnuplot").exists():
        pytest.skip(f"no gnuplot in {folder}")
    plot = f"plot = {{ width_cm = {width_cm}, font_pt = 8, dpi = 300, svg = true, titled = false }}"
    record = 'record = { by_block = ["feed.w"], by_step = ["action.spike", "action.u"] }'
    environment = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
    run(f"{TINY}{plot}\n{record}{SWEEP}", plots=True, env=environment)
    assert {"traces", "map-reward", "record-feed_w_by_block-histogram"} < set(figures())
    for name in figures():
        (width, height), words = texts(name)
        assert width == pytest.approx(width_cm / 2.54 * 72, abs=1)
        assert imread(f"out/figures/{name}.png").shape[1] == round(width_cm / 2.54 * 300)
        assert Path(f"out/figures/{name}.svg").read_text().rstrip().endswith("</svg>")
        digits = [
            (right - left) / len(word)
            for word, left, _, right, _ in words
            if word.isdigit() and len(word) > 1
        ]
        assert not digits or 0.5 * 8 < max(digits) < 0.7 * 8 + 2
        for k, (word, left, top, right, bottom) in enumerate(words):
            assert left >= 0 and top >= -1 and right <= width and bottom <= height + 1, (name, word)
            for other, *box in words[:k]:
                apart = max(box[0] - right, left - box[2], box[1] - bottom, top - box[3])
                assert apart > -1, (name, word, other)


def test_figures_use_meanings_one_legend_and_the_studys_choices():
    plot = """
        [plot]
        band = "sem"
        labels = { reward = "Payoff", learning.rate = "Step size" }
        limits.reward = [0.25, 2]
        scales.reward = "log"
    """
    run(TINY + SWEEP + plot, plots=True)
    words = [word for word, *_ in texts("parameter-reward")[1]]
    assert words.count("democratic") == 1 and words.count("Payoff") == words.count("Step") == 3
    assert "membrane" in words and not any("neuron." in word for word in words)
    script = Path("out/figures/parameter-reward.gp").read_text()
    assert "set yrange [2.500000000e-01:2.000000000e+00]\nset logscale y" in script
    _, mean, low, _ = map(float, script.split("$data1 << e\n")[1].splitlines()[0].split())
    last = results().reward.values[0, 0, 0, :, -1]
    assert (mean, mean - low) == pytest.approx((last.mean(), last.std(ddof=1) / 3**0.5), rel=1e-4)
    colours = {
        re.search(r'(#\w+)\' title "lateral"', Path(f"out/figures/{name}.gp").read_text())[1]
        for name in ("learning-reward", "parameter-error")
    }
    assert len(colours) == 1
    spikevote("plot", "out", "--set", "plot.limits.reward=[0.5, nan]")
    assert "set yrange [5.0" in Path("out/figures/parameter-reward.gp").read_text()


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ('labels.rewrd = "x"', '"rewrd" must be one of'),
        ("limits.reward = [1, 0]", "the lower first"),
        ('scales.reward = "ln"', '"log" or "linear"'),
        ('path = ["action.u", "feed.w"]', "a path needs two names"),
    ],
)
def test_a_wrong_plot_setting_is_refused(plot, message):
    assert message in run(f"{TINY}plot.{plot}", status=2).stderr


def test_the_report_opens_with_the_finding_and_ends_with_the_methods():
    Path("net.model").write_text(NET)
    record = 'record = { by_step = ["cells.u", "links.w"], final = ["links.w"] }\n'
    run(f'{NET_STUDY}{record}plot.path = ["cells.u", "links.w"]\nlinks.gain = 0.02', plots=True)
    assert figures() == ["learning", "path", "record-links_w-histogram", "record-links_w", "traces"]
    page = html.unescape(Path("out/report.html").read_text())
    assert f"</h1>\n<p class=finding>The reward is {results().final_reward.mean():.3g} ± " in page
    assert ">links: about " in page and ">12 cells<" in page
    parameters = page.split("<h2>Parameters")[1].split("<h2>")[0]
    assert "gain = 0.02" in parameters and "share" not in parameters
    methods = page.split("<h2>Methods")[1]
    assert "except for links.gain = 0.02" in methods and methods.endswith(NET + "</pre>\n</html>\n")


def test_a_run_without_learning_speaks_of_no_blocks_and_shows_small_numbers():
    groups = "shared a:\n    state x = 0.0002 * (1 + uniform())\nstep 1 ms:\n    a: x *= 1\n"
    Path("x.model").write_text(f"{groups}trial:\n    measure reward = a.x\n")
    study = 'model = "x.model"\nruns = 4\nprotocol = { blocks = 0, test_trials = 1 }'
    printed = run(study, plots=True).stdout
    page = html.unescape(Path("out/report.html").read_text())
    mean, sd = (float(table()[0][f"reward_{name}"]) for name in ("mean", "sd"))
    assert figures() == []
    assert f"{mean:.5f} ± {sd:.5f}" in printed
    assert f"The reward is {mean:.3g} ± {sd:.2g}. " in page
    methods = page.split("<h2>Methods")[1]
    assert "over 1 trial without learning" in methods and "block" not in methods


def test_bands_lie_behind_all_curves():
    run(f"{TINY}sweep.neuron.resets = [true, false]", plots=True)
    script = Path("out/figures/learning.gp").read_text()
    layers = re.findall(r"\$data.* with (filledcurves|linespoints)", script)
    assert layers == 2 * (2 * ["filledcurves"] + 2 * ["linespoints"])


def test_a_simulation_with_no_measures_loses_no_run_and_learns_nothing():
    cells = "population a:\n    parameter cells = 2\n    state spike = 0\n"
    Path("x.model").write_text(f"{cells}step 1 ms:\n    a: spike = t == 0\ntrial: run 50 ms\n")
    done = spikevote("simulate", "x.model", "--out=out")
    assert "counted" not in done.stdout and "1 trials" not in done.stderr
    methods = Path("out/report.html").read_text().split("<h2>Methods")[1]
    assert "1 trial without learning" in methods and "block" not in methods
