"""Results as xarray datasets, and the way back from one to what it was made of."""

import tomllib
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from . import _core
from ._study import PathLike

_origins: dict[int, Path | _core.Results] = {}


def load(folder: PathLike) -> xr.Dataset:
    """Open a results folder. Large arrays are read only when they are used."""
    path = Path(folder) / "results.nc"
    if not path.is_file():
        raise _core.InputError(
            f"{folder} has no results.nc. `spikevote status` shows how far its study is"
        )
    # The file is never changed in place, and some file systems have no locks.
    results = xr.open_dataset(path, engine="h5netcdf", driver_kwds={"locking": False})
    if results.attrs["format_version"] > _core.results_format:
        raise _core.InputError(f"{path} needs a later version of Spikevote")
    return remembered(_with_batch(results), Path(folder).resolve())


def dataset_of(results: _core.Results) -> xr.Dataset:
    pairs, dimensions, variables = results.dataset()
    attributes = dict(pairs)
    coordinates = str(attributes.pop("coordinates")).split()
    dataset = xr.Dataset(
        {
            name: (
                [dimensions[k][0] for k in indices],
                values,
                {"units": unit, "long_name": meaning},
            )
            for name, unit, meaning, indices, values in variables
        },
        {
            name: (name, values, {"units": unit, "long_name": meaning})
            for name, unit, meaning, values in dimensions
            if values is not None
        },
        attributes,
    )
    return _with_batch(dataset.set_coords(coordinates))


def remembered(dataset: xr.Dataset, origin: Path | _core.Results) -> xr.Dataset:
    """The origin stays outside the dataset, which can then be copied and pickled like any other."""
    _origins[id(dataset)] = origin
    weakref.finalize(dataset, _origins.pop, id(dataset))
    return dataset


def origin_of(dataset: xr.Dataset) -> Path | _core.Results:
    if id(dataset) not in _origins:
        raise _core.InputError(
            "this needs a dataset just as `run` or `load` returned it, or a results folder"
        )
    return _origins[id(dataset)]


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted keys."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _with_batch(results: xr.Dataset) -> xr.Dataset:
    """A batch is stored as conditions named "0", "1" and so on. Their keys become coordinates."""
    names = results["batch"].values.tolist() if "batch" in results.dims else []
    if not names or not all(
        name == str(int(name)) if str(name).isdecimal() else False for name in names
    ):
        return results
    results["batch"] = results["batch"].astype(int)
    study = tomllib.loads(results.attrs["study"])
    base = dict(flattened(study))
    conditions = study["sweep"]["batch"]
    for key in dict.fromkeys(key for keys in conditions for key in keys if key != "name"):
        if (name := key.replace(".", "_")) not in results.variables:
            usual = base.get(key, base.get(key.split(".", 2)[-1]))  # A phase's key has the study's.
            results.coords[name] = ("batch", [keys.get(key, usual) for keys in conditions])
    return results
