"""Any list of parameter sets, run together."""

import tomllib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from ._core import InputError
from ._dataset import flattened
from ._run import run
from ._study import Study, source_of


def run_batch(
    parameter_sets: Iterable[Mapping[str, object]] | pd.DataFrame,
    study: Study | None = None,
    *,
    invalid: Literal["raise", "nan"] = "raise",
    **options: Any,
) -> xr.Dataset:
    """Run any list of parameter sets as one batch, along a dimension `batch` numbered from 0.

    Each set overrides keys of `study`, and those keys become coordinates. A DataFrame has a set in
    each row, where an empty cell leaves its key alone. With `invalid="nan"`, a set whose values are
    refused gets NaN and a warning, and so does a network with an index out of range or a false
    `assert`. A key that doesn't exist is always an error. The other options are those of `run`.
    """
    if isinstance(parameter_sets, pd.DataFrame):
        parameter_sets = [
            {str(key): value for key, value in row.items() if not pd.isna(value)}
            for row in parameter_sets.to_dict("records")
        ]
    study = {} if study is None else study
    common = options.pop("set", None) or {}
    conditions = [{**keys, "name": str(index)} for index, keys in enumerate(parameter_sets)]
    refused = _refusals(study, common, conditions) if invalid == "nan" else {}
    kept = [keys for index, keys in enumerate(conditions) if index not in refused]
    if refused and not kept:
        kept = [{"name": str(len(conditions))}]  # Only for the shape of the results.
    results = run(study, set={**common, "sweep.batch": kept}, invalid=invalid, **options)
    if not refused:
        return results
    first = min(refused)
    warnings.warn(
        f"{len(refused)} of {len(conditions)} sets are invalid and get NaN, such as set {first}: "
        + refused[first],
        stacklevel=2,
    )
    return _with_gaps(results, conditions)


def _refusals(
    study: Study, common: Mapping[str, object], conditions: list[dict[str, object]]
) -> dict[int, str]:
    """Why each set that can't run is refused."""

    def check(batch: list[dict[str, object]]) -> str:
        return source_of(study, {**common, "sweep.batch": batch}).resolved()

    def among(first: int, last: int) -> dict[int, str]:
        try:
            check(conditions[first:last])
        except InputError as error:
            if last - first <= 1:
                return {first: str(error)}
            return among(first, (first + last) // 2) | among((first + last) // 2, last)
        return {}

    known = dict(flattened(tomllib.loads(check([{"name": "0"}]))))
    for keys in conditions:
        for key, _ in flattened(keys):
            if key != "name" and key not in known and not key.startswith("phase."):
                check([{"name": "0", key: 0}])
    return among(0, len(conditions)) if conditions else {}


def _with_gaps(results: xr.Dataset, conditions: list[dict[str, object]]) -> xr.Dataset:
    """The refused sets have their coordinates, and nothing else."""
    base = dict(flattened(tomllib.loads(results.attrs["study"])))
    results = results.reindex(batch=np.arange(len(conditions)))
    sets = [dict(flattened(keys)) for keys in conditions]
    for key in dict.fromkeys(key for keys in sets for key in keys if key != "name"):
        values = [keys.get(key, base.get(key, np.nan)) for keys in sets]
        if (name := key.replace(".", "_")) not in results.data_vars and all(
            map(np.isscalar, values)
        ):
            results.coords[name] = ("batch", values)
    return results
