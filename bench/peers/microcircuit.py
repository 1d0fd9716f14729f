"""The gallery's microcircuit in GeNN or NEST. Prints steps a second, and then the eight rates.

Each has the form of its own published example: a population for each kind of cell, and a fixed
number of synapses for each projection.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

TABLES = Path(__file__).resolve().parents[2] / "experiments/gallery/microcircuit"
FIRST, OUTSIDE, FIRST_V, ITS_SD = np.loadtxt(
    TABLES / "layers.csv", delimiter=",", skiprows=1, usecols=range(1, 5), unpack=True
)
CHANCES = np.loadtxt(TABLES / "chances.csv", delimiter=",", skiprows=1, usecols=range(1, 9))
FULL_SIZE = 77169
WEIGHT_PA = 87.81
STEPS = 10_000  # That are timed, after half as many that aren't.


def projections(sizes: list[int]) -> Iterator[tuple[int, int, int, float, float]]:
    """The two populations, the number of synapses, and their mean weight (pA) and delay (ms)."""
    for (post, pre), chance in np.ndenumerate(CHANCES):
        count = round(-np.log1p(-chance) * sizes[pre] * sizes[post])
        strength = -4 if pre % 2 else 1 + ((pre, post) == (2, 0))
        if count > 0:
            yield pre, post, count, strength * WEIGHT_PA, 0.75 if pre % 2 else 1.5


def in_genn(sizes: list[int], _threads: int) -> tuple[float, list[int]]:
    import pygenn as genn

    model = genn.GeNNModel("float", "microcircuit")
    model.dt = 0.1
    model.fuse_postsynaptic_models = model.default_narrow_sparse_ind_enabled = True
    model.default_var_location = genn.VarLocation.DEVICE
    model.default_sparse_connectivity_location = genn.VarLocation.DEVICE
    cell = {"C": 0.25, "TauM": 10, "Vrest": -65, "Vreset": -65, "Vthresh": -50}
    groups = []
    for k, size in enumerate(sizes):
        first = genn.init_var("Normal", {"mean": FIRST_V[k], "sd": ITS_SD[k]})
        group = model.add_neuron_population(
            f"cells{k}",
            size,
            "LIF",
            {**cell, "Ioffset": 0, "TauRefrac": 2},
            {"V": first, "RefracTime": 0},
        )
        group.spike_recording_enabled = True
        drive = {"weight": WEIGHT_PA / 1000, "tauSyn": 0.5, "rate": 8 * OUTSIDE[k]}
        model.add_current_source(f"drive{k}", "PoissonExp", group, drive, {"current": 0})
        groups.append(group)
    for pre, post, count, weight, delay in projections(sizes):
        weights = {"mean": weight / 1000, "sd": abs(weight) / 10_000}
        delays = {"mean": delay, "sd": delay / 2, "min": 0, "max": 3 * delay}
        start = {
            "g": genn.init_var("Normal", weights),
            "d": genn.init_var("NormalClippedDelay", delays),
        }
        synapses = model.add_synapse_population(
            f"links{pre}{post}",
            "SPARSE",
            groups[pre],
            groups[post],
            genn.init_weight_update("StaticPulseDendriticDelay", {}, start),
            genn.init_postsynaptic("ExpCurr", {"tau": 0.5}),
            genn.init_sparse_connectivity("FixedNumberTotalWithReplacement", {"num": count}),
        )
        synapses.max_dendritic_delay_timesteps = 46
    model.build()
    model.load(num_recording_timesteps=STEPS)
    for _ in range(2):  # Its record of spikes has a fixed length, so it warms up for longer.
        start_s = time.perf_counter()
        for _ in range(STEPS):
            model.step_time()
        model.pull_recording_buffers_from_device()
    seconds = time.perf_counter() - start_s
    return seconds, [len(group.spike_recording_data[0][0]) for group in groups]


def in_nest(sizes: list[int], threads: int) -> tuple[float, list[int]]:
    import nest

    nest.set_verbosity("M_ERROR")
    nest.set(resolution=0.1, local_num_threads=threads)
    cell = {"C_m": 250.0, "tau_m": 10.0, "E_L": -65.0, "V_reset": -65.0, "V_th": -50.0}
    cell |= {"t_ref": 2.0, "tau_syn_ex": 0.5, "tau_syn_in": 0.5}
    groups = [nest.Create("iaf_psc_exp", size, cell) for size in sizes]
    recorders = nest.Create("spike_recorder", len(sizes), {"start": STEPS / 20})
    for k, group in enumerate(groups):
        group.V_m = nest.random.normal(FIRST_V[k], ITS_SD[k])
        drive = nest.Create("poisson_generator", 1, {"rate": 8 * OUTSIDE[k]})
        nest.Connect(drive, group, syn_spec={"weight": WEIGHT_PA})
        nest.Connect(group, recorders[k])
    for pre, post, count, weight, delay in projections(sizes):
        synapse = {
            "weight": nest.random.normal(weight, abs(weight) / 10),
            "delay": nest.math.max(nest.random.normal(delay, delay / 2), 0.1),
        }
        nest.Connect(groups[pre], groups[post], {"rule": "fixed_total_number", "N": count}, synapse)
    nest.Simulate(STEPS / 20)
    start_s = time.perf_counter()
    nest.Simulate(STEPS / 10)
    return time.perf_counter() - start_s, list(recorders.n_events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=("genn", "nest"))
    parser.add_argument("--cells", type=int, default=FULL_SIZE)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    borders = np.ceil(np.append(FIRST, FULL_SIZE) * options.cells / FULL_SIZE)
    sizes = [int(size) for size in np.diff(borders)]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        seconds, spikes = (in_genn if options.peer == "genn" else in_nest)(sizes, options.threads)
    print(STEPS / seconds, *np.round(np.divide(spikes, sizes) / (STEPS / 10_000), 3))


if __name__ == "__main__":
    main()
