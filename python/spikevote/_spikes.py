"""The lists of spikes in a dataset, as a DataFrame or as Neo's spike trains."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ._core import InputError


def _trials(results: xr.Dataset, population: str) -> pd.DataFrame:
    """A row for each network and chosen trial whose spikes were kept."""
    if f"{population}_spike_count" not in results:
        names = (str(name) for name in results if str(name).endswith("_spike_count"))
        kept = [name.removesuffix("_spike_count") for name in names]
        raise InputError(f'record.spikes kept no spikes of "{population}", but those of {kept}')
    names_of = {
        "step_trial_number": "trial",
        "step_trial_ms": "_length_ms",
        f"{population}_first_spike": "_first",
        f"{population}_spike_count": "_count",
        f"{population}_size": "_size",
    }
    lists = results[list(names_of)]
    lists = lists.expand_dims([name for name in lists.coords if lists[name].ndim == 0])
    order = [*lists["step_trial_ms"].dims]
    places = [name for name in order if name not in ("step_trial", "block", "learning_trials")]
    table = lists.to_dataframe(order).reset_index().rename(columns=names_of)
    return table[[*places, *names_of.values()]].dropna(subset="_length_ms")


def _labels(results: xr.Dataset, population: str) -> np.ndarray[Any, Any]:
    return np.asarray(results[f"{population}_cell"])


def spikes(results: xr.Dataset, population: str) -> pd.DataFrame:
    """A row for each spike, with the sweep's axes, `run`, `trial`, `time_ms` and `cell`.

    The dataset may be a selection, such as `results.sel(run=0)`. Cells with names get those.
    """
    trials = _trials(results, population)
    counts = trials["_count"].to_numpy()
    numbers = np.arange(counts.sum()) + np.repeat(
        trials["_first"].to_numpy() - counts.cumsum() + counts, counts
    )
    table = trials.iloc[np.repeat(np.arange(len(trials)), counts), :-4].reset_index(drop=True)
    table["time_ms"] = results[f"{population}_spike_time_ms"].values[numbers]
    table["cell"] = _labels(results, population)[
        results[f"{population}_spike_cell"].values[numbers]
    ]
    return table


def to_neo(results: xr.Dataset, population: str) -> list[Any]:
    """A `neo.SpikeTrain` for each cell, silent ones too, in each network and chosen trial.

    Their annotations have the columns of `spikes`. This needs `pip install neo`.
    """
    import neo

    trains = []
    for trial in _trials(results, population).to_dict("records"):
        first, count, size, length_ms = (
            trial.pop(f"_{name}") for name in ("first", "count", "size", "length_ms")
        )
        cells = results[f"{population}_spike_cell"][first : first + count].values
        times = results[f"{population}_spike_time_ms"][first : first + count].values
        times = times[np.argsort(cells, kind="stable")]
        ends = np.bincount(cells, minlength=size).cumsum()
        for cell, own in zip(
            _labels(results, population).tolist(), np.split(times, ends[:-1]), strict=False
        ):
            train = neo.SpikeTrain(own, units="ms", t_stop=length_ms, name=f"{population} {cell}")
            train.annotations.update(trial, population=population, cell=cell)
            trains.append(train)
    return trains
