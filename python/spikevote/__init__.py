"""Spiking networks that learn. Start with `simulate` or `run`, or drive `Networks` yourself."""

from ._batch import run_batch
from ._core import InputError, devices
from ._core import version as __version__
from ._dataset import load
from ._from_brian2 import from_brian2
from ._networks import Networks
from ._present import Figure, Figures, compare, plot
from ._run import run, simulate
from ._search import best, candidates
from ._spikes import spikes, to_neo
from ._study import Events, Model, Stimuli

__all__ = [
    "Events",
    "Figure",
    "Figures",
    "InputError",
    "Model",
    "Networks",
    "Stimuli",
    "__version__",
    "best",
    "candidates",
    "compare",
    "devices",
    "from_brian2",
    "load",
    "plot",
    "run",
    "run_batch",
    "simulate",
    "spikes",
    "to_neo",
]
