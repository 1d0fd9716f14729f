"""The integrators and random numbers, beside SciPy."""

import numpy as np
import pytest
from scipy import integrate, linalg, stats

import spikevote


def after_a_trial(model, *names, **keys):
    study = {"model": spikevote.Model(model), "runs": 1, **keys}
    networks = spikevote.Networks(study, backend="reference")
    networks.trial()
    return np.array([networks[name] for name in names], dtype=float).squeeze()


def matrix_with(kind, size, random):
    """Its entries are per ms."""
    rates = -random.uniform(0.05, 1.5, size)
    if kind in ("equal", "nearly equal"):
        rates = rates[0] * (1 + (kind != "equal") * 1e-6 * np.arange(size))
    if kind == "zero":
        rates[: 1 + size // 2] = 0
    chain = np.diag(rates) + np.triu(random.uniform(-0.5, 0.5, (size, size)), 1)
    if kind == "complex" and size > 1:
        chain[1, 1], chain[0, 1], chain[1, 0] = chain[0, 0], 2, -2
    turn = linalg.qr(random.normal(size=(size, size)))[0] if random.integers(2) else np.eye(size)
    return turn @ chain @ turn.T


@pytest.mark.parametrize("kind", ["apart", "equal", "nearly equal", "zero", "complex"])
@pytest.mark.parametrize("size", range(1, 7))
def test_a_linear_system_follows_its_matrix_exponential(kind, size):
    random = np.random.default_rng([size, len(kind)])
    for by_cell in (False, True):
        a, drive, start = matrix_with(kind, size, random), *random.normal(size=(2, size))
        step = random.choice([0.1, 1, 2.5])
        model = "population p:\n parameter cells = 3\n parameter first = 1 ms\n"
        model += f" constant tau = first{' * (1 + i)' if by_cell else ''}\n"
        model += "".join(f" state x{k} = {start[k]}\n" for k in range(size))
        model += f"step {step} ms:\n p:\n"
        for k, row in enumerate(a):
            terms = "".join(f" + {value} * x{j}" for j, value in enumerate(row) if value)
            model += f"  x{k}' = ({drive[k]}{terms}) / tau\n"
        found = after_a_trial(model + "trial:\n run 10 ms", *(f"p.x{k}" for k in range(size)))

        whole = np.block([[a, drive[:, None]], [np.zeros(size + 1)]])
        for cell, values in enumerate(found.reshape(size, 3).T):
            right = (linalg.expm(whole * 10 / (1 + by_cell * cell)) @ [*start, 1])[:-1]
            assert np.abs(values - right).max() < 2e-5 * max(1, np.abs(right).max()), model


# First values, slopes per ms that read the same in Python and in a model, a duration, and a step.
NONLINEAR = {
    "Hodgkin-Huxley": (
        {"v": -60, "m": 0.05, "h": 0.6, "n": 0.32},
        [
            "10 + 120 * m**3 * h * (50 - v) + 36 * n**4 * (-77 - v) + 0.3 * (-54.4 - v)",
            "(1 - m) / exprel(-(v + 40) / 10) - 4 * exp(-(v + 65) / 18) * m",
            "0.07 * exp(-(v + 65) / 20) * (1 - h) - h / (1 + exp(-(v + 35) / 10))",
            "0.1 * (1 - n) / exprel(-(v + 55) / 10) - 0.125 * exp(-(v + 65) / 80) * n",
        ],
        1.25,
        0.0625,
    ),
    "adaptive exponential": (
        {"v": -60, "w": 0},
        [
            "(30 * (-70.6 - v + 2 * exp((v + 50.4) / 2)) - w + 800) / 281",
            "(4 * (v + 70.6) - w) / 144",
        ],
        12,
        1,
    ),
    "conductance": ({"v": -70, "g": 8}, ["(-70 - v - g * v) / 10", "-g / 2"], 4, 0.25),
    "Izhikevich": (
        {"v": -65, "u": -13},
        ["0.04 * v**2 + 5 * v + 140 - u + 10", "0.02 * (0.2 * v - u)"],
        2.5,
        0.125,
    ),
}


@pytest.mark.parametrize("name", NONLINEAR)
@pytest.mark.parametrize(
    ("integrator", "order"), [("euler", 1), ("exponential_euler", 1), ("auto", 2), ("rk4", 4)]
)
def test_halving_the_step_shows_the_order(name, integrator, order):
    start, slopes, duration, step = NONLINEAR[name]
    functions = {"exp": np.exp, "exprel": lambda x: np.expm1(x) / x}
    right = integrate.solve_ivp(
        lambda _, x: [eval(text, functions, dict(zip(start, x, strict=True))) for text in slopes],
        (0, duration),
        list(start.values()),
        rtol=1e-11,
        atol=1e-12,
    ).y[0, -1]
    model = "shared c:\n" + "".join(f" state {x} = {value}\n" for x, value in start.items())
    model += "step 1 ms:\n c:\n"
    model += "".join(f"  {x}' = ({text}) / 1 ms\n" for x, text in zip(start, slopes, strict=True))
    # The fourth order needs longer steps, for its error to stand above float32's.
    steps = np.array([1, 0.5]) * step * {1: 0.125, 2: 0.5, 4: 4}[order]
    keys = {"trial.integrator": integrator, "sweep": {"trial.dt_ms": steps}}
    errors = np.abs(after_a_trial(f"{model}trial:\n run {duration} ms", "c.v", **keys) - right)
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.15 * order + 0.1)


@pytest.mark.parametrize("tau_s", [0.3, 20, 3600, 86_400])
def test_slow_variables_follow_their_closed_forms(tau_s):
    model = f"""
        population p:
            parameter cells = 1
            parameter tau = {tau_s} s
            state equation = 1
            state by_hand = 1
            state seldom = 1
            precise state sum = 1
        step 0.1 ms:
            p:
                equation' = (2 - equation) / tau
                by_hand *= exp(-dt / tau)
                sum += dt / tau
                if every(2.55 ms):
                    seldom' = -seldom / tau
        trial:
            run 10.2 s
    """
    found = after_a_trial(model, "p.equation", "p.by_hand", "p.seldom", "p.sum")
    left = np.exp(-10.2 / tau_s)
    np.testing.assert_allclose(found, [2 - left, left, left, 1 + 10.2 / tau_s], rtol=1e-4)
    if tau_s > 1000:  # Standing still would nearly pass that.
        np.testing.assert_allclose(found - 1, np.array([1, -1, -1, 1]) * (1 - left), rtol=2e-3)


@pytest.mark.parametrize("mean", [0, 0.01, 0.7, 9, 11, 300, 1e5])
def test_poisson_counts_have_their_distribution(mean):
    model = (
        f"population p:\n parameter cells = 100000\n state n = poisson({mean})\nstep 1 ms\ntrial"
    )
    counts = after_a_trial(model, "p.n")
    values = np.arange(counts.max() + 2)
    found = np.cumsum(np.bincount(counts.astype(int), minlength=len(values))) / len(counts)
    # Kolmogorov's bound for p = 0.001.
    assert np.abs(found - stats.poisson.cdf(values, mean)).max() < 1.95 / len(counts) ** 0.5
    assert counts.var() == pytest.approx(mean, rel=0.1)
