"""Running studies."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import xarray as xr
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from . import _core
from ._dataset import dataset_of, load, remembered
from ._study import Model, PathLike, Study, source_of
from ._weights import matrices

Backend = Literal["auto", "cuda", "cpu", "reference"]


@contextmanager
def watching(
    progress: bool, stacklevel: int = 4
) -> Iterator[tuple[Callable[[float, float, str], None], Callable[[str], None]]]:
    """Gives what the library calls with its progress, and with its warnings."""
    notes: list[str] = []
    with tqdm(unit=" trials", unit_scale=True, delay=1, disable=not progress) as bar:

        def show(done: float, total: float, best: str) -> None:
            bar.total = total
            bar.set_postfix_str(best, refresh=False)
            bar.update(done - bar.n)

        yield show, notes.append
    for note in notes:
        warnings.warn(note, stacklevel=stacklevel)


def run(
    study: Study,
    out: PathLike | None = None,
    *,
    set: Mapping[str, object] | None = None,
    initial_weights: ArrayLike | None = None,
    backend: Backend = "auto",
    math: Literal["exact", "fast"] | None = None,
    threads: int = 0,
    devices: Sequence[int] = (),
    overwrite: bool = False,
    invalid: Literal["raise", "nan"] = "raise",
    plots: bool = True,
    progress: bool = True,
) -> xr.Dataset:
    """Run a study, and return what the command would store as results.nc.

    Args:
        study: A study file, or the same keys as a dict.
        out: A results folder, which also makes the run resumable. Without one nothing is written.
            With one, records of over 1 GB stay on disk until they are used.
        set: Keys to override, as `--set` does.
        initial_weights: In mV, as [action cell, input cell], [run, ...] or [axes..., run, ...].
            A DataArray is matched by its names and coordinates.
        backend, math, threads, devices, overwrite: As the command's flags.
        invalid: With "nan", an index out of range or a false `assert` fails only that network.
        plots: Whether to draw the figures and the report, if there is a folder.
        progress: Whether to show a progress bar for runs of over a second.

    Raises:
        InputError: For bad input, with the command's message.
    """
    if invalid not in ("raise", "nan"):
        raise _core.InputError(f'invalid must be "raise" or "nan", not {invalid!r}')
    return _results_of(
        source_of(study, set),
        _core.Hardware(backend, math or "", threads, devices),
        out,
        progress,
        overwrite=overwrite,
        plots=plots,
        fail_alone=invalid == "nan",
        weights=None if initial_weights is None else partial(matrices, initial_weights),
    )


def simulate(
    model: Model | Study,
    out: PathLike | None = None,
    *,
    show: str | Sequence[str] = (),
    trials: int = 1,
    set: Mapping[str, object] | None = None,
    backend: Backend = "auto",
    threads: int = 0,
    devices: Sequence[int] = (),
    overwrite: bool = False,
    plots: bool = True,
    progress: bool = True,
) -> xr.Dataset:
    """Run one network for one trial, and keep every population's spikes, which `spikes` reads.

    Args:
        model: A Model, a model's file, or a study of one.
        show: Variables and lets to keep at each step, such as "cells.v".
        trials: How many to run.

    The other arguments are those of `run`.
    """
    source = source_of({"model": model} if isinstance(model, Model) else model, set)
    source.simulate([show] if isinstance(show, str) else list(show), trials)
    return _results_of(
        source,
        _core.Hardware(backend, "", threads, devices),
        out,
        progress,
        overwrite=overwrite,
        plots=plots,
        fail_alone=False,
        weights=None,
    )


def _results_of(
    source: _core.Source,
    hardware: _core.Hardware,
    out: PathLike | None,
    progress: bool,
    **options: Any,
) -> xr.Dataset:
    folder = None if out is None else Path(out)
    with watching(progress, stacklevel=5) as (show, warn):
        results = _core.run(source, hardware, out=folder, progress=show, warn=warn, **options)
    if folder is not None and results.track_bytes > 1e9:
        return load(folder)
    return remembered(dataset_of(results), results if folder is None else folder.resolve())
