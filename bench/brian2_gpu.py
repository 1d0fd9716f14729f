"""Times 5 s of one of Brian2's examples on a GPU, with our device or Brian2CUDA's.

    python bench/brian2_gpu.py BRIAN2_SOURCE/examples/CUBA.py spikevote
    python bench/brian2_gpu.py BRIAN2_SOURCE/examples/CUBA.py cuda_standalone

Brian2CUDA's figure is for its loop over steps alone, in float32. Ours is for a whole second call
of `run`, which translates the network, copies it to the card and fills the monitors.
"""

import argparse
import importlib
import re
import time
from pathlib import Path

import brian2 as b2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("device", choices=("spikevote", "cuda_standalone"))
    options = parser.parse_args()
    is_ours = options.device == "spikevote"
    importlib.import_module("spikevote.brian2" if is_ours else "brian2cuda")
    b2.prefs.core.default_float_dtype = b2.float32
    b2.set_device(options.device, **({"backend": "cuda"} if is_ours else {"directory": None}))

    names: dict[str, object] = {}
    exec(re.split(r"^run\(", options.script.read_text(), flags=re.M)[0], names)
    network = b2.Network([own for own in names.values() if isinstance(own, b2.BrianObject)])
    for _ in range(2 if is_ours else 1):
        began = time.perf_counter()
        network.run(5 * b2.second, namespace=names)
    print(time.perf_counter() - began if is_ours else b2.device._last_run_time)


if __name__ == "__main__":
    main()
