"""Scripts for each feature of Brian2, run there and on our device. Each returns what to compare."""

import gc

import brian2 as b2
import numpy as np
import pytest
from brian2 import Hz, NeuronGroup, SpikeMonitor, StateMonitor, Synapses, ms, mV, second
from brian2.devices.device import reset_device
from scipy import stats

import spikevote
import spikevote.brian2

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
b2.prefs.codegen.target = "numpy"


def on(device, script, **options):
    if options.get("backend") == "cuda" and "not available" in spikevote.devices():
        pytest.skip("no GPU")
    b2.set_device(device, **options)
    b2.defaultclock.dt = 0.1 * ms
    try:
        b2.seed(1)
        return [np.array(values, dtype=float) for values in script()]
    finally:
        reset_device()
        gc.collect()


def driven(count=6, more="", **options):
    """Cells that fire regularly, each at its own rate."""
    options = {"threshold": "v > 1", "reset": "v = 0", "method": "exact", **options}
    cells = NeuronGroup(count, "dv/dt = (I - v) / (5*ms) : 1\nI : 1\n" + more, **options)
    cells.I = "1.53 + 0.37 * i"
    return cells


def run(*objects, duration=30 * ms):
    b2.Network(*objects).run(duration, namespace={})


def methods():
    text = "dv/dt = (sin(t / (3*ms)) - u * v) / (5*ms) : 1\ndu/dt = (v - u) / (7*ms) : 1"
    groups = [NeuronGroup(2, text, method=name, dt=1 * ms) for name in ("euler", "rk2", "heun")]
    groups += [NeuronGroup(2, text, method=name) for name in ("exponential_euler", "rk4")]
    groups.append(NeuronGroup(2, text.replace("t / (3*ms)", "u"), method="rk4"))
    linear = "dv/dt = (u - k * v) / (5*ms) : 1\ndu/dt = -u / (2*ms) : 1\nk : 1"
    groups.append(NeuronGroup(2, linear, method="exact"))
    groups[-1].run_regularly("k += 0.7", dt=10 * ms)
    for group in groups:
        group.u = "1 + i"
    run(*groups)
    return [group.v[:] for group in groups]


def refractoriness():
    text = "dv/dt = (3 - v) / (4*ms) : 1 (unless refractory)\ndh/dt = -h / (3*ms) : 1\nr : second"
    kinds = [2 * ms, "r", "h > 0.41"]
    groups = [
        NeuronGroup(
            3, text, threshold="v > 1", reset="v = 0; h = 1", refractory=kind, method="exact"
        )
        for kind in kinds
    ]
    groups[1].r = [1, 2.5, 3.35] * ms
    source = driven(1)
    links = [Synapses(source, group, on_pre="v += 0.31") for group in groups]
    for own in links:
        own.connect()
    spikes = [SpikeMonitor(group, variables="h") for group in groups]
    run(source, groups, links, spikes)
    return [*(own.t_[:] for own in spikes), spikes[0].h[:], groups[0].lastspike_[:]]


def subgroups_and_links():
    cells = driven(more="x : 1\ntotal : 1 (shared)")
    others = NeuronGroup(
        3, "dy/dt = (z + one - y) / ms : 1\nz : 1 (linked)\none : 1 (linked)", method="euler"
    )
    lone = driven(1)
    others.z, others.one = b2.linked_var(cells, "v", index=[5, 0, 2]), b2.linked_var(lone, "v")
    part = cells[2:5]
    part.run_regularly("x += i + N", dt=4 * ms)
    cells.run_regularly("step_ = t / ms\ntotal += step_\nx += step_", dt=2.5 * ms)
    spikes, rate = SpikeMonitor(part), b2.PopulationRateMonitor(part)
    trace = StateMonitor(part, ["v", "total"], [2, 0], dt=0.7 * ms)
    run(cells, others, lone, spikes, rate, trace)
    return (
        others.y[:],
        cells.x[:],
        spikes.i[:],
        spikes.count[:],
        rate.rate_[:],
        trace.v,
        trace.total,
        trace.t_[:],
    )


def pathways_and_delays():
    cells = driven(more="a : 1\nb : 1\nc : 1")
    links = Synapses(
        cells[:4],
        cells[1:],
        "w : 1\nn : integer",
        on_pre={"pre": "a_post += w * v_pre; n += 1", "late": "b_pre -= n"},
        on_post="w *= 0.9; c_post = t / ms",
        delay={"late": 1.5 * ms, "post": 0.4 * ms},
    )
    links.connect(i=[3, 0, 0, 2, 0], j=[1, 4, 0, 1, 4])
    links.w, links.pre.delay = [1, 2, 3, 4, 5], [0, 1, 2.3, 0.1, 3] * ms
    trace = StateMonitor(links, "w", [3, 0], when="end")
    run(cells, links, trace)
    return cells.a[:], cells.b[:], cells.c[:], links.w[:], links.n[:], trace.w


def two_varied_delays_and_synapses_as_targets():
    cells = driven(3, "a : 1")
    links = Synapses(cells, cells, "w : 1\nd : 1", on_pre="a_post += w + d", on_post="w += 1")
    links.connect("i != j")
    links.pre.delay, links.post.delay = "i * ms", "0.3 * j * ms"
    dopamine = Synapses(cells, links, on_pre="d_post += 0.1")
    dopamine.connect(i=[0, 2], j=[4, 1])
    run(cells, links, dopamine)
    return cells.a[:], links.w[:], links.d[:]


def plasticity_and_sums():
    cells = driven(more="gap : 1\nsent : 1")
    model = """w : 1
        dx/dt = -x / (0.1*ms) : 1 (event-driven)
        dy/dt = x / ms - y / (9*ms) : 1 (event-driven)
        ds/dt = -s / (3*ms) : 1 (clock-driven)
        gap_post = s * (v_pre - v_post) / N_incoming : 1 (summed)
        sent_pre = s : 1 (summed)"""
    links = Synapses(
        cells,
        cells,
        model,
        on_pre="x += 1; s += 1",
        on_post="w = clip(w + y, 0, 1)",
        method="exact",
    )
    links.connect("i != j")
    trace = StateMonitor(links, "s", [7])
    run(cells, links, trace)
    return links.w[:], links.y[:], cells.gap[:], cells.sent[:], trace.s


def writes_in_turn():
    inputs = b2.SpikeGeneratorGroup(
        6, [0, 1, 2, 3, 4, 5, 2], [1, 1, 1, 1, 1, 1, 4] * ms, period=7 * ms
    )
    cells = NeuronGroup(2, "v : 1")
    links = Synapses(inputs, cells, "w : 1", on_pre="v += w * (1 - v) - 0.1")
    links.connect()
    links.w = "0.1 * i + 0.2 * j"
    run(inputs, cells, links)
    return [cells.v[:]]


def timed_arrays_and_functions():
    stimulus = b2.TimedArray(np.arange(12.0).reshape(6, 2) * mV, dt=3 * ms)
    text = """dv/dt = (stimulus(t, i) * int(t > 0.3*ms) - v) / (2*ms) : volt
        f = arcsin(v / (20*mV)) + arccos(0.3) + arctan(v / mV)
            + expm1(0.1) + log1p(v / volt) + int(-v / mV) : 1
        dc/dt = (1*mmolar - c**n / mmolar) / (5*ms) : mmolar"""
    cells = NeuronGroup(2, text, method="euler", namespace={"stimulus": stimulus, "n": 2})
    trace = StateMonitor(cells, ["v", "f", "c"], True)
    run(cells, trace)
    return trace.v_, trace.f, trace.c_


def several_runs():
    cells = driven(more="a : 1")
    one, each = (Synapses(cells, cells, on_pre="a += gain", delay=own) for own in (3 * ms, None))
    one.connect(), each.connect(j="(i + 1) % N_post")
    each.delay = "i * ms"
    spikes, trace = SpikeMonitor(cells), StateMonitor(cells, "a", True, dt=1 * ms)
    network = b2.Network(cells, one, each, spikes, trace)
    network.run(10.3 * ms, namespace={"gain": 1})
    network.store()
    network.run(1 * ms, namespace={"gain": 100})
    network.restore()
    cells.I = 2.1
    for gain in (2, 3):
        network.run(2.2 * ms, namespace={"gain": gain})
    return spikes.t_[:], trace.a, trace.t_[:], [network.t_, b2.defaultclock.t_[:]]


def reserved_names_and_own_events():
    text = "dstate/dt = 1 / (3.05*ms) : 1\ncells : 1\nto : 1"
    group = NeuronGroup(2, text, events={"step": "state > 1"}, name="trial", method="euler")
    group.run_on_event("step", "state = 0; cells += 1; to = cells * table")
    group.namespace["table"] = 3
    events = b2.EventMonitor(group, "step")
    run(group, events)
    return group.to[:], events.t_[:]


def subexpressions_of_synapses_and_a_last_record():
    cells = driven(more="a : 1\ntwice = 2 * v : 1")
    links = Synapses(cells, cells, "w = 1 + i + twice_pre : 1", on_pre="a_post += w")
    links.connect("i < j")
    trace = StateMonitor(cells, ["v", "twice"], True)
    run(cells, links, trace)
    trace.record_single_timestep()
    return cells.a[:], trace.twice, trace.t_[:]


SCRIPTS = [
    methods,
    refractoriness,
    subgroups_and_links,
    pathways_and_delays,
    two_varied_delays_and_synapses_as_targets,
    plasticity_and_sums,
    writes_in_turn,
    timed_arrays_and_functions,
    several_runs,
    reserved_names_and_own_events,
    subexpressions_of_synapses_and_a_last_record,
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_scripts_agree_with_brian2(script):
    expected = on("runtime", script)
    found = on("spikevote", script, backend="cpu")
    for ours, theirs in zip(found, expected, strict=True):
        assert np.any(theirs != 0)
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5 * np.abs(theirs).max())
    np.testing.assert_equal(on("spikevote", script, backend="reference"), found)


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_gpu_gives_the_same_bits(script):
    np.testing.assert_equal(
        on("spikevote", script, backend="cuda"), on("spikevote", script, backend="cpu")
    )


def noisy():
    text = "dv/dt = -v / (5*ms) + sigma * xi : volt\nx : 1\ny : 1"
    cells = NeuronGroup(2000, text, method="euler", namespace={"sigma": 1 * mV / ms**0.5})
    growth = NeuronGroup(2000, "dx/dt = x * xi / sqrt(50*ms) : 1", method="milstein")
    growth.x = 1
    inputs = b2.PoissonGroup(2000, "200*Hz + 100*Hz * (i % 2)")
    few, many = (
        b2.PoissonInput(cells, name, count, 100 * Hz, 1) for name, count in (("x", 10), ("y", 5000))
    )
    spikes = SpikeMonitor(inputs, record=False)
    run(cells, growth, inputs, few, many, spikes)
    return cells.v_[:], growth.x[:], cells.x[:], cells.y[:], spikes.count[:]


def test_random_numbers_agree_in_distribution_and_follow_the_seed():
    found = on("spikevote", noisy)
    for ours, theirs in zip(found, on("runtime", noisy), strict=True):
        assert stats.ks_2samp(ours, theirs).pvalue > 1e-4
    np.testing.assert_equal(on("spikevote", noisy), found)


def with_callback():
    run(b2.NetworkOperation(lambda: None, name="culprit"))


def with_compartments():
    run(b2.SpatialNeuron(b2.Soma(30 * b2.um), "Im = 0*amp/meter**2 : amp/meter**2", name="culprit"))


def with_own_function():
    twice = b2.check_units(x=1, result=1)(lambda x: 2 * x)
    run(
        NeuronGroup(
            1,
            "dv/dt = twice(v) / ms : 1",
            namespace={"twice": twice},
            method="euler",
            name="culprit",
        )
    )


def with_a_chain_of_writes():
    cells = driven()
    links = Synapses(cells, cells, on_pre="v_post += v_pre", name="culprit")
    links.connect()
    run(cells, links)


@pytest.mark.parametrize(
    ("script", "feature"),
    [
        (with_callback, "Python callback"),
        (with_compartments, "compartments"),
        (with_own_function, "function 'twice'"),
        (with_a_chain_of_writes, "reading 'v_pre'"),
    ],
)
def test_a_refusal_names_the_feature_and_the_object(script, feature):
    with pytest.raises(NotImplementedError, match=f"{feature}.*culprit"):
        on("spikevote", script)


@pytest.mark.parametrize("device", ["runtime", "spikevote"])
def test_a_converted_network_is_swept_and_saved(device, tmp_path):
    def script():
        constants = {"tau": 5 * ms, "drive": 15 * mV, "kick": 0.2 * mV}
        cells = NeuronGroup(
            8,
            "dv/dt = (drive - v) / tau : volt",
            threshold="v > 10*mV",
            reset="v = 0*mV",
            refractory=1 * ms,
            namespace=constants,
            name="layer",
            method="exact",
        )
        cells.v = "i * mV"
        links = Synapses(cells[:6], cells, on_pre="v += kick", namespace=constants, name="links")
        links.connect("i != j")
        network = b2.Network(cells, links, spikes := SpikeMonitor(cells))
        spikevote.from_brian2(network, 0.1 * second).save(tmp_path / "net.model")
        rates = []
        network.store()
        for constants["drive"] in (15 * mV, 20 * mV):
            network.restore()
            network.run(0.1 * second)
            rates.append(spikes.num_spikes / 8 / 0.1)
        return rates

    expected = on(device, script)
    text = (tmp_path / "net.model").read_text()
    assert "v' = (drive - v) / tau" in text
    assert ("pre.i != post.i" in text) == (device == "spikevote")
    protocol = {"blocks": 0, "test_trials": 2}
    study = {"model": tmp_path / "net.model", "runs": 1, "protocol": protocol}
    results = spikevote.run({**study, "sweep": {"layer.drive": [15, 20]}})
    np.testing.assert_allclose(results.layer_rate.values.ravel(), expected, rtol=1e-6)


def test_an_edge_list_can_be_an_array_of_records(tmp_path):
    edges = np.array([(2, 0, 5), (0, 1, 7)], [(name, "<i4") for name in ("pre", "post", "w")])
    text = """
        population a:
            parameter cells = 3
        synapses links from a to a:
            table edges = "edges.npy"
            connect edges
            constant w = edges["w"]
        step 1 ms
        trial:
            measure total = sum(w * pre.i for links)
    """

    def total():
        np.save(tmp_path / "edges.npy", edges)
        model = spikevote.Model(text, {"edges.npy": (tmp_path / "edges.npy").read_bytes()})
        return spikevote.Networks({"model": model, "runs": 1}).trial()["total"]

    assert total() == 10
    edges["post"][1] = -1
    with pytest.raises(spikevote.InputError, match='row 1, column "post"'):
        total()
