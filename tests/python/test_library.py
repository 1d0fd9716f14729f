"""Each part of the library, against a closed form or an independent solution of its equations."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import spikevote

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
USES = "use cells\nuse rules\nuse tasks\nuse statistics\n"


def measured(text, runs=1, **keys):
    """The measures of one learning trial, on the interpreter."""
    study = {
        "model": spikevote.Model(USES + text),
        "runs": runs,
        "protocol": {"blocks": 1, "learning_trials": 1, "test_trials": 0},
        "analysis.saturation": 1e4,
        **keys,
    }
    return spikevote.run(study, backend="reference").isel(block=-1).mean("run")


def spike_times(part, bias, inputs="1", dt=0.01):
    """In 100 ms, with a steady current and one input in the step that ends at 5 ms."""
    arguments = ", ".join(f"{size} * (t + dt == 5 ms)" for size in inputs.split())
    text = f"""{USES}
population cell like {part}
step {dt} ms:
    cell: advance({arguments})
trial: run 100 ms
"""
    found = spikevote.simulate(spikevote.Model(text), set={"cell.bias": bias}, backend="reference")
    return spikevote.spikes(found, "cell").time_ms.to_numpy()


def solved(slope, start, threshold, kick, reset=None, refractory=0):
    """The same from SciPy. The first variable is the potential."""

    def crossing(_, y):
        return y[0] - threshold

    crossing.terminal, crossing.direction = reset is not None, 1
    times, t, y, free = [], 0, np.array(start, float), 0
    while t < 100:
        end = min(time for time in (5, free, 100) if time > t)
        moves = np.r_[t >= free, np.ones(len(y) - 1)]
        path = solve_ivp(
            lambda _, y, moves=moves: moves * slope(*y),
            (t, end),
            y,
            events=crossing,
            rtol=1e-9,
            atol=1e-9,
            max_step=0.1,
        )
        times += list(path.t_events[0])
        t, y = path.t[-1], path.y[:, -1]
        if path.status == 1:
            y, free = np.array(reset(*y)), t + refractory
        elif t == 5:
            y = y + kick
    return np.array(times)


def squid(v, m, h, n, current):
    x = v + 65
    ions = 120 * m**3 * h * (50 - v) + 36 * n**4 * (-77 - v) + 0.3 * (-54.387 - v)
    return [
        ions + 10 + current,
        0.1 * (25 - x) / np.expm1((25 - x) / 10) * (1 - m) - 4 * np.exp(-x / 18) * m,
        0.07 * np.exp(-x / 20) * (1 - h) - h / (np.exp((30 - x) / 10) + 1),
        0.01 * (10 - x) / np.expm1((10 - x) / 10) * (1 - n) - 0.125 * np.exp(-x / 80) * n,
        -current / 2,
    ]


CELLS = {
    "lif": (
        (450, "20"),
        (lambda v, i: [(-65 - v) / 10 + (i + 450) / 250, -i / 0.5], [-65, 0], -50, [0, 1756.2]),
        (lambda _, i: [-65, i], 2),
    ),
    "lif_conductance": (
        (200, "8 3"),
        (
            lambda v, e, i: [(10 * (-60 - v) - e * v - i * (v + 80) + 200) / 200, -e / 5, -i / 10],
            *([-60, 0, 0], -50, [0, 8, 3]),
        ),
        (lambda _, e, i: [-60, e, i], 5),
    ),
    "adex": (
        (1000, "3"),
        (
            lambda v, w, i: [
                (30 * (-70.6 - v) + 60 * np.exp((v + 50.4) / 2) - w + i + 1000) / 281,
                (4 * (v + 70.6) - w) / 144,
                -i / 5,
            ],
            *([-70.6, 0, 0], -40.4, [0, 0, 300]),
        ),
        (lambda _, w, i: [-70.6, w + 80.5, i],),
    ),
    "izhikevich": (
        (10, "4"),
        (
            lambda v, u: [0.04 * v * v + 5 * v + 150 - u, 0.02 * (0.2 * v - u)],
            *([-65, -13], 30, [4, 0]),
        ),
        (lambda _, u: [-65, u + 8],),
    ),
    "hodgkin_huxley": (
        (1000, "2"),
        (squid, [-65, 0.0529, 0.5961, 0.3177, 0], 0, [0] * 4 + [2]),
        (),
    ),
}


@pytest.mark.parametrize("part", CELLS)
def test_a_cell_fires_when_its_equations_say(part):
    drive, equations, reset = CELLS[part]
    right = solved(*equations, *reset)
    assert len(right) >= 3
    # Each reset waits for the end of its step, and adaptation then makes that a little more.
    np.testing.assert_allclose(spike_times(part, *drive), right, atol=0.03 * len(right))


def test_poisson_cells_have_the_statistics_of_independent_trials():
    found = measured("""
population cells like poisson with rate, cv, fano, synchrony:
    parameter cells = 100
    parameter rate = 100 Hz
step 1 ms:
    cells:
        advance()
        observe()
trial:
    run 20 s
    cells.report()
""")
    assert found.cells_rate == pytest.approx(100, rel=0.01)
    assert found.cells_cv == pytest.approx(0.9**0.5, rel=0.01)
    assert found.cells_fano == pytest.approx(0.9, rel=0.04)
    assert found.cells_synchrony == pytest.approx(0.1, rel=0.04)


def test_statistics_of_a_known_train():
    found = measured("""
population cells with rate, cv, fano, synchrony:
    parameter cells = 3
    state spike = 0
step 1 ms:
    cells:
        spike = t % 200 ms == 20 ms or t % 200 ms == 70 ms
        if t >= 200 ms:
            observe()
trial:
    run 1 s
    cells.report()
""")
    intervals = np.array([50, 150] * 3 + [50])
    assert found.cells_rate == pytest.approx(10)
    assert found.cells_cv == pytest.approx(intervals.std() / intervals.mean())
    assert found.cells_fano == pytest.approx(1) and found.cells_synchrony == pytest.approx(1)


def test_the_spike_response_model_fires_at_its_escape_rate():
    found = measured("""
population cells like spike_response with rate:
    parameter cells = 400
    parameter recoil = 0 mV
step 1 ms:
    cells:
        advance(2)
        if t >= 100 ms:
            observe()
trial:
    run 1100 ms
    cells.report()
""")
    v = 2 / -np.expm1(-0.1)
    assert found.cells_rate == pytest.approx(-1000 * np.expm1(-0.06 * np.exp(v / 4 - 4)), rel=0.015)


def paired(part, call, pre, post, value="mean(w for link) - 0.5", **keys):
    """One synapse between two cells that fire at given times. A reward of 1 comes at 99 ms."""
    fires = [" or ".join(f"t == {time} ms" for time in times) for times in (pre, post)]
    text = f"""
template population cell:
    parameter cells = 1
    parameter threshold = -50 mV
    state v = -55 mV
    state expected = 0
    state spike = 0
population first like cell
population second like cell
synapses link from first to second like {part}:
    parameter first = 0.5
step 1 ms:
    first: spike = {fires[0]}
    second: spike = {fires[1]}
    link: {call}
trial:
    run 100 ms
    measure value = {value}
    measure unused = (first.v[0] + first.threshold) * first.expected[0] in mV
    measure first = link.first
"""
    return float(measured(text, **keys).value)


def fade(ms, tau):
    return np.exp(-ms / tau)


REWARD = "learn(t == 99 ms)"
RULES = [
    ("stdp", "learn()", [10], [15], 0.005 * fade(5, 20)),
    ("stdp", "learn()", [15], [10], -0.005 * 1.05 * fade(5, 20)),
    (
        *("triplet", "learn()", [20, 40], [10, 30]),
        -0.007 * fade(10, 33.7)
        + fade(10, 16.8) * 0.0062 * fade(20, 125)
        - (fade(10, 33.7) + fade(30, 33.7)) * (0.007 + 0.00023 * fade(20, 101)),
    ),
    ("vogels", "learn()", [10, 22], [15], 0.01 * (fade(5, 20) + fade(7, 20) - 2 * 0.12)),
    ("clopath", "learn()", [10], [15], -0.00014 * 15.6),
    (
        "r_stdp",
        REWARD,
        [10, 30],
        [15],
        0.01 * (fade(5, 20) * fade(84, 200) - fade(15, 20) * fade(69, 200) / 2),
    ),
    ("td_ltp", REWARD, [10, 30], [15], 0.01 * fade(5, 10) * fade(84, 200)),
    (
        *("e_prop", REWARD, [90], [15]),
        0.01 * 0.2 * sum(fade(k, 10) * fade(9 - k, 20) for k in range(10)),
    ),
]


@pytest.mark.parametrize(("part", "call", "pre", "post", "change"), RULES)
def test_a_rule_changes_a_weight_as_its_formula_says(part, call, pre, post, change):
    assert paired(part, call, pre, post) == pytest.approx(change, abs=2e-7)


def test_clopath_potentiates_above_its_upper_threshold():
    keys = {"link.upper": -60, "link.depression": 0}
    change = 0.00008 * 5 * 15.6 * fade(np.arange(90), 15).sum() / 15
    assert paired("clopath", "learn()", [10], [15], **keys) == pytest.approx(change, rel=1e-3)


def test_scaling_grows_the_weights_of_a_cell_that_is_too_quiet():
    keys = {"link.tau_activity": 1e-6, "link.tau_scaling": 1}
    change = paired("weighted with scaling", "scale()", [10], [15], **keys)
    assert change == pytest.approx(0.5 * np.expm1(0.1), rel=0.11)


def test_the_policy_gradient_counts_a_spike_less_its_chance():
    found = measured("""
population source like poisson:
    parameter rate = 100 Hz
population cell like spike_response
synapses link from source to cell like r_max:
    parameter low = -9
    parameter high = 9
    parameter memory = 1e9 ms
    trial state trace = 0
    trial state gradient = 0
step 1 ms:
    source: advance()
    cell: advance(2)
    link:
        learn(t == 199 ms)
        trace = trace * exp(-0.1) + pre.spike
        gradient += (post.spike - post.expected) * trace
trial:
    run 200 ms
    measure change = mean(w for link) - 0.5
    measure gradient = mean(gradient for link)
""")
    assert abs(found.gradient) > 0.01
    assert found.change == pytest.approx(0.01 * float(found.gradient), abs=1e-6)


def test_tsodyks_markram_releases_less_the_second_time():
    call = "\n        release()\n        total += pre.released"
    part = "weighted with tsodyks_markram:\n    state total = 0\n    parameter spread = 0  #"
    readiness = 0.5 * fade(20, 10) + 0.5 * (1 - 0.5 * fade(20, 10))
    found = paired(part, call, [10, 30], [15], "mean(total for link)")
    assert found == pytest.approx(0.5 + readiness * (1 - 0.5 * fade(20, 800)), rel=1e-5)


def played(task, fires, runs, measures="", **keys):
    """Of four output cells, those fire at every step at which `fires` holds."""
    text = f"""
shared task like {task}
population motor:
    parameter cells = 4
    state spike = 0
step 1 ms:
    motor: spike = {fires}
    task.advance(motor)
trial:
    task.play()
    {measures}
"""
    return measured(text, runs, **keys)


def test_xor_pays_for_the_right_action_and_shows_both_bits():
    right = "(i < 2) == (task.first != task.second)"
    shown = "measure shown = mean(spike == (i // 25 % 2 == task.first) for inputs if i < 50)"
    found = played("xor", right, 20, shown, **{"inputs.rate": 1000, "task.duration": 5})
    assert found.reward == 1 and found.shown == 1
    assert played("xor", f"not {right}", 20, **{"task.duration": 5}).reward == 0


def test_patterns_pay_by_class_and_deliver_a_surprise():
    found = played("patterns", "(i < 2) == task.pattern % 2", 10, "measure s = task.surprise")
    assert found.reward == 1 and found.s == 0.5


@pytest.mark.parametrize(("fires", "chance"), [("i < 2", 0.8), ("i >= 2", 0.2), ("1", 0.5)])
def test_a_bandit_pays_by_its_arms(fires, chance):
    found = played("bandit", fires, 1000, **{"task.duration": 2, "inputs.cells": 10})
    assert found.reward == pytest.approx(chance, abs=4 * 0.5 / 1000**0.5)


def test_the_ring_pays_a_gaussian_of_the_angle():
    found = played("ring", "i == 1", 1, "measure target = task.target")
    angle = np.angle(np.exp(1j * (float(found.target) - np.pi / 2)))
    assert found.reward == pytest.approx(np.exp(-(angle**2) / 2), rel=1e-4)


def test_the_maze_is_open_only_from_above():
    inward = "i == (task.side + 2) % 4"
    ends = "measure side = task.side\n    measure away = sqrt(task.x**2 + task.y**2)"
    for seed in range(1, 9):
        found = played("maze", inward, 1, ends, seed=seed, **{"task.duration": 50})
        assert found.reward == (found.side == 1)
        assert found.side == 1 or found.away == pytest.approx(7.5 - 3 * 0.45)


def test_the_pole_falls_when_the_equations_of_motion_say():
    def slope(_, y):
        angle, turn = y
        push = (10 + 0.05 * turn**2 * np.sin(angle)) / 1.1
        inertia = 0.5 * (4 / 3 - 0.1 * np.cos(angle) ** 2 / 1.1)
        return turn, (9.8 * np.sin(angle) - np.cos(angle) * push) / inertia

    fall = solve_ivp(slope, (0, 0.3), [0, 0], events=lambda _, y: y[0] + np.radians(12), rtol=1e-9)
    found = played("cart_pole", "i < 2", 1, **{"task.tilt": 0})
    assert 10 * found.reward == pytest.approx(fall.t_events[0][0], abs=0.0011)
