"""A speed workload in batched PyGeNN 5. Prints network-steps a second.

The cells and synapses do the model's work. The task is left out, so the reward, dopamine or TD
error is a constant. That flatters GeNN, where a task costs further kernels or a trip to the host.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pygenn as genn

FIRES = {"threshold_condition_code": "y > 0.0"}


class Circuit:
    def __init__(self, name: str, networks: int) -> None:
        self.model = genn.GeNNModel("float", name)
        self.model.dt, self.model.batch_size = 1.0, networks
        self.period = 0  # The steps from one custom update to the next.
        self._snippets: list[Any] = []  # GeNN keeps only pointers to these.

    def each(self, code: str) -> Any:
        self._snippets.append(genn.create_var_init_snippet("each", var_init_code=code))
        return genn.init_var(self._snippets[-1])

    def cells(self, name: str, count: int, start: Mapping[str, Any], **code: Any) -> Any:
        kind = genn.create_neuron_model(name, vars=[(v, "scalar") for v in start], **code)
        return self.model.add_neuron_population(name, count, kind, {}, start)

    def connect(
        self,
        pre: Any,
        post: Any,
        start: Mapping[str, Any],
        reads: tuple[str, str] = ("", ""),
        share: float = 1,
        **code: str,
    ) -> Any:
        """`reads` has a letter for each variable of the two cells that the code uses."""
        name = f"{pre.name}_{post.name}"
        code.setdefault("pre_spike_syn_code", "addToPost(w);")
        kind = genn.create_weight_update_model(
            name,
            vars=[(v, "scalar") for v in start],
            pre_neuron_var_refs=[(f"pre_{v}", "scalar") for v in reads[0]],
            post_neuron_var_refs=[(f"post_{v}", "scalar") for v in reads[1]],
            **code,
        )
        update = genn.init_weight_update(
            kind,
            {},
            start,
            pre_var_refs={f"pre_{v}": genn.create_var_ref(pre, v) for v in reads[0]},
            post_var_refs={f"post_{v}": genn.create_var_ref(post, v) for v in reads[1]},
        )
        sparse = [genn.init_sparse_connectivity("FixedProbability", {"prob": share})] * (share < 1)
        current = genn.init_postsynaptic("DeltaCurr")
        form = "SPARSE" if sparse else "DENSE"
        return self.model.add_synapse_population(name, form, pre, post, update, current, *sparse)

    def fixed(self, group: Any, weight: str) -> None:
        """Recurrent weights, which the whole batch shares."""
        update = genn.init_weight_update("StaticPulse", {}, {"g": self.each(weight)})
        current = genn.init_postsynaptic("DeltaCurr")
        self.model.add_synapse_population("lateral", "DENSE", group, group, update, current)

    def every(self, period: int, synapses: Any, names: str, code: str) -> None:
        self.period = period
        name = f"update_{synapses.name}"
        kind = genn.create_custom_update_model(
            name, var_refs=[(v, "scalar") for v in names], update_code=code
        )
        references = {v: genn.create_wu_var_ref(synapses, v) for v in names}
        self.model.add_custom_update(name, "Update", kind, {}, {}, references)


def vote(c: Circuit) -> None:
    start = {"p": c.each("value = 0.35 / (1.0 + exp(fabs(id - 128.0) * 0.1227));"), "y": 0, "x": 0}
    step = "y = (gennrand_uniform() < p) ? 1.0 : 0.0; x = y + 0.9 * x;"
    place = c.cells("place", 256, start, sim_code=step, **FIRES)
    step = """u = 0.9 * u + Isyn; const scalar p = 1.0 - exp(-exp((u - 20.0) / 5.0));
              y = (gennrand_uniform() < p) ? 1.0 : 0.0; s = y - p; n += y;"""
    action = c.cells(
        "action", 256, dict.fromkeys("uysn", 0), sim_code=step, reset_code="u = -5.0;", **FIRES
    )
    rule = "if (pre_x > 0.0) { e += post_s * pre_x; }"
    feed = c.connect(place, action, {"w": 0, "e": 0}, ("x", "s"), synapse_dynamics_code=rule)
    c.every(128, feed, "we", "w = fmin(1.0, fmax(-1.0, w + 0.003 * e)); e = 0.0;")
    c.fixed(
        action,
        """const scalar a = fabs((scalar)id_pre - (scalar)id_post);
           const scalar d = fmin(a, 256.0 - a);
           value = 0.325 * (7.0 * exp(-d * d / 98.0) - 0.9);""",
    )


def xor(c: Circuit) -> None:
    trace = "x = 0.951 * x + y;"
    step = "y = (gennrand_uniform() < 0.02) ? 1.0 : 0.0;" + trace
    bits = c.cells("bits", 60, {"y": 0, "x": 0}, sim_code=step, **FIRES)
    step = "u = 0.951 * u + Isyn; y = (u > 16.0) ? 1.0 : 0.0;" + trace
    hidden, output = (
        c.cells(name, count, dict.fromkeys("uyx", 0), sim_code=step, reset_code="u = 0.0;", **FIRES)
        for name, count in (("hidden", 60), ("output", 1))
    )
    # A reward is rare, so here there is none.
    rule = """z = 0.961 * z + 0.04 * (pre_x * post_y - post_x * pre_y);
              if (t < 0.0) { w = fmin(5.0, fmax(-5.0, w + 0.6 * z)); }"""
    for pre, post, low in ((bits, hidden, -5), (hidden, output, 0)):
        start = {"w": genn.init_var("Uniform", {"min": low, "max": 5}), "z": 0}
        c.connect(pre, post, start, ("xy", "xy"), synapse_dynamics_code=rule)


def critic(c: Circuit) -> None:
    field = c.each("value = 0.4 * exp(-pow(id % 13 - 9.75, 2.0) - pow(id / 13 - 6.0, 2.0));")
    step = "y = (gennrand_uniform() < p) ? 1.0 : 0.0;"
    place = c.cells("place", 169, {"p": field, "y": 0}, sim_code=step, **FIRES)
    step = """a = 0.951 * (a + Isyn); b = 0.819 * (b + Isyn); h *= 0.951;
              const scalar p = 0.06 * exp((1.333 * (a - b) + h - 16.0) / 2.0);
              y = (gennrand_uniform() < p) ? 1.0 : 0.0;"""
    reset = "a = 0.0; b = 0.0; h = -5.0;"
    rule = """scalar p = 0.951 * (a + pre_y); scalar q = 0.819 * (b + pre_y);
              scalar r = 0.995 * c; scalar s = 0.98 * d;
              if (post_y > 0.0) { r += 1.333 * (p - q); s += 1.333 * (p - q); p = 0.0; q = 0.0; }
              a = p; b = q; c = r; d = s; w = fmin(3.0, fmax(0.0, w + 0.0000001 * (r - s)));"""
    for name, count in (("critic", 100), ("actor", 180)):
        start: dict[str, float] = dict.fromkeys("abhy", 0)
        cells = c.cells(name, count, start, sim_code=step, reset_code=reset, **FIRES)
        start = {"w": 0.77, **dict.fromkeys("abcd", 0)}
        c.connect(place, cells, start, ("y", "y"), synapse_dynamics_code=rule)
    c.fixed(
        cells,
        """const scalar angle = ((scalar)id_pre - (scalar)id_post) * 0.0349;
           value = 30.0 * exp(8.0 * cos(angle)) / 73980.0 - 0.333;""",
    )


def distal(c: Circuit) -> None:
    step = "const scalar now = Isyn + 13.0 * (gennrand_uniform() - 0.5); x *= 0.95;"
    step += 2 * "v += 0.5 * (0.04 * v * v + 5.0 * v + 140.0 - u + now);"
    excitatory, inhibitory = (
        c.cells(
            name,
            count,
            {"v": -65, "u": -13, "x": 0},
            sim_code=f"{step} u += {a} * (0.2 * v - u);",
            threshold_condition_code="v >= 30.0",
            reset_code=f"v = -65.0; u += {d}; x = 0.1;",
        )
        for name, count, a, d in (("E", 800, 0.02, 8.0), ("I", 200, 0.1, 2.0))
    )
    for post in (excitatory, inhibitory):
        plastic = c.connect(
            excitatory,
            post,
            {"w": 1, "c": 0},
            ("x", "x"),
            0.1,
            pre_spike_syn_code="addToPost(w); c -= 1.5 * post_x;",
            post_spike_syn_code="c += pre_x;",
        )
        c.every(10, plastic, "wc", "w = fmin(4.0, fmax(0.0, w + 0.002 * c)); c *= 0.99;")
    c.connect(inhibitory, excitatory, {}, share=0.125, pre_spike_syn_code="addToPost(-1.0);")


def cuba(c: Circuit, cells: int = 4000) -> None:
    """Excitation and inhibition are GeNN's own exponential currents, in mV."""
    c.model.dt = 0.1
    step = "if (wait > 0.0) { wait -= 1.0; } else { v += (Isyn - (v + 49.0)) * 0.0049875; }"
    groups = [
        c.cells(
            name,
            count,
            {"v": genn.init_var("Uniform", {"min": -60, "max": -50}), "wait": 0},
            sim_code=step,
            threshold_condition_code="v > -50.0",
            reset_code="v = -60.0; wait = 50.0;",
        )
        for name, count in (("E", cells * 4 // 5), ("I", cells // 5))
    ]
    for pre, weight, tau in zip(groups, (1.62, -9), (5, 10), strict=True):
        for post in groups:
            c.model.add_synapse_population(
                f"{pre.name}_{post.name}",
                "SPARSE",
                pre,
                post,
                genn.init_weight_update("StaticPulseConstantWeight", {"g": weight}),
                genn.init_postsynaptic("ExpCurr", {"tau": tau}),
                genn.init_sparse_connectivity("FixedProbability", {"prob": 80 / cells}),
            )


def cuba40(c: Circuit) -> None:
    cuba(c, 40_000)


def rules(c: Circuit) -> None:
    c.model.dt = 0.1
    step = "y = (gennrand_uniform() < 0.001) ? 1.0 : 0.0;"
    drive = c.cells("drive", 5000, {"y": 0}, sim_code=step, **FIRES)
    # A row has alpha, beta, gamma, kappa, and the time constants of the two traces.
    table = {
        "ee": (0.9172, -0.8791, -1.8134, 0.3571, 40.4, 12.4),
        "eh": (1.0055, -1.3331, 1.5633, -0.1967, 90.6, 82),
        "he": (-1.1429, 1.3102, 1.7692, -1.7237, 91.9, 39.7),
        "hh": (-0.303, 0.573, -0.1083, 1.6724, 33.2, 25.6),
    }
    groups = {}
    for name, count in (("e", 4096), ("h", 1024)):
        step = """a += Isyn; g += inhibition;
            v += 0.005 * (-70.0 - v - (0.3 * a + n) / 1.3 * v - g * (v + 80.0));
            v = fmin(0.0, fmax(-80.0, v)); n += 0.001 * (a - n);
            a *= 0.9802; g *= 0.99005; r *= 0.9802; y = (v > r - 50.0) ? 1.0 : 0.0;"""
        taus = (*(table[name + to][4] for to in "eh"), *(table[of + name][5] for of in "eh"))
        for trace, tau in zip("ehEH", taus, strict=True):
            step += f"{trace} = ({trace} + y) * {np.exp(-0.1 / tau)};"
        groups[name] = c.cells(
            name,
            count,
            {"v": -70, **dict.fromkeys("angryehEH", 0)},
            sim_code=step,
            reset_code="v = -70.0; r = 100.0;",
            additional_input_vars=[("inhibition", "scalar", 0.0)],
            **FIRES,
        )
        c.connect(drive, groups[name], {}, share=0.05, pre_spike_syn_code="addToPost(0.075);")
    for (pre, post), (alpha, beta, gamma, kappa, *_) in ((tuple(k), v) for k, v in table.items()):
        change = "w = fmin(20.0, fmax(0.0, w + 0.01 * ({} + {} * {})));"
        synapses = c.connect(
            groups[pre],
            groups[post],
            {"w": 0.1 if pre == "e" else 1},
            (post, pre.upper()),
            0.1,
            pre_spike_syn_code="addToPost(w);" + change.format(alpha, kappa, f"post_{pre.upper()}"),
            post_spike_syn_code=change.format(beta, gamma, f"pre_{post}"),
        )
        synapses.axonal_delay_steps = 7  # GeNN adds one.
        synapses.post_target_var = "Isyn" if pre == "e" else "inhibition"


# In the next two, dense synapses stand in for those with a `where`, since GeNN runs them faster.


def assembly(c: Circuit) -> None:
    step = """v += 0.04877 * ((id < 25 ? 18.0 : 14.0) - v) + 0.8 * Isyn;
              v += 4.0 * (gennrand_uniform() - 0.5);
              y = (v > 20.0) ? 1.0 : 0.0; x = 0.951 * x + y;"""
    start = dict.fromkeys("vyx", 0)
    cortex = c.cells("cortex", 100, start, sim_code=step, reset_code="v = 0.0;", **FIRES)
    c.connect(
        cortex,
        cortex,
        {"w": 0.1},
        ("x", "x"),
        pre_spike_syn_code="addToPost(w); w = fmax(0.0, w - 0.0021 * post_x);",
        post_spike_syn_code="w = fmin(0.2, w + 0.002 * pre_x);",
    )


def readout(c: Circuit) -> None:
    step = "y = (gennrand_uniform() < 0.01) ? 1.0 : 0.0; x = 0.9 * x + y;"
    inputs = c.cells("inputs", 100, {"y": 0, "x": 0}, sim_code=step, **FIRES)
    step = """u = 0.9 * u + Isyn; const scalar p = 1.0 / (1.0 + exp(4.0 - u));
              y = (gennrand_uniform() < p) ? 1.0 : 0.0; s = y - p;"""
    layer = c.cells("layer", 40, dict.fromkeys("uys", 0), sim_code=step, **FIRES)
    rule = "e = 0.998 * e + pre_x * post_s;"
    feed = c.connect(inputs, layer, {"w": 0, "e": 0}, ("x", "s"), synapse_dynamics_code=rule)
    c.every(500, feed, "we", "w = fmin(1.0, fmax(-1.0, w + 0.0001 * e)); e = 0.0;")


def single(c: Circuit) -> None:
    step = "y = (gennrand_uniform() < 0.0015) ? 1.0 : 0.0; x = 0.995 * x + y;"
    inputs = c.cells("inputs", 1000, {"y": 0, "x": 0}, sim_code=step, **FIRES)
    step = """g = 0.98 * g + Isyn; v += 0.01 * (-74.0 - v - g * v);
              y = (v > -54.0) ? 1.0 : 0.0; x = 0.995 * x + y;"""
    start = {"v": -60, **dict.fromkeys("gyx", 0)}
    cell = c.cells("cell", 1, start, sim_code=step, reset_code="v = -60.0;", **FIRES)
    c.connect(
        inputs,
        cell,
        {"w": 0.005},
        ("x", "x"),
        pre_spike_syn_code="addToPost(w); w = fmax(0.0, w - 0.000105 * post_x);",
        post_spike_syn_code="w = fmin(0.01, w + 0.0001 * pre_x);",
    )


def eprop(c: Circuit) -> None:
    step = "y = (gennrand_uniform() < 0.05) ? 1.0 : 0.0; x = 0.95 * x + y;"
    inputs = c.cells("inputs", 20, {"y": 0, "x": 0}, sim_code=step, **FIRES)
    step = """v = 0.95 * v + Isyn - y; x = 0.95 * x + y; y = (v > 1.0) ? 1.0 : 0.0;
              s = 0.3 * fmax(0.0, 1.0 - fabs(v - 1.0));"""
    hidden = c.cells("hidden", 64, dict.fromkeys("vyxs", 0), sim_code=step, **FIRES)
    rule = "const scalar next = 0.95 * e + post_s * pre_x; e = next; g += 0.1 * next;"
    for pre, spread in ((inputs, 0.3), (hidden, 0.05)):
        start = {"w": genn.init_var("Normal", {"mean": 0, "sd": spread}), "e": 0, "g": 0}
        synapses = c.connect(pre, hidden, start, ("x", "s"), synapse_dynamics_code=rule)
        c.every(1000, synapses, "wg", "w -= 0.00001 * g; g = 0.0;")


def main() -> None:
    builders: list[Callable[[Circuit], None]] = [vote, xor, critic, distal, cuba, cuba40, rules]
    builders += assembly, readout, single, eprop
    workloads = {build.__name__: build for build in builders}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads)
    parser.add_argument("networks", type=int, help="at most 1,023")
    parser.add_argument("--wait", action="store_true", help="once built, say so and await a line")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        circuit = Circuit(options.workload, options.networks)
        workloads[options.workload](circuit)
        model = circuit.model
        model.build()
        model.load()
        if options.wait:
            print("ready", flush=True)
            sys.stdin.readline()
        probe = next(iter(next(iter(model.neuron_populations.values())).vars.values()))
        steps = 1280 if options.networks > 1 else 10_000
        seconds = []
        for _ in range(4):  # The first warms up.
            start = time.perf_counter()
            for step in range(1, steps + 1):
                model.step_time()
                if circuit.period and step % circuit.period == 0:
                    model.custom_update("Update")
            probe.pull_from_device()
            seconds.append(time.perf_counter() - start)
        print(options.networks * steps / min(seconds[1:]))
        if not np.isfinite(probe.values).all():
            sys.exit("the network blew up")


if __name__ == "__main__":
    main()
