"""What a search has found."""

import io

import pandas as pd
import xarray as xr

from ._core import InputError


def _table(results: xr.Dataset, name: str) -> pd.DataFrame:
    if name not in results.attrs:
        raise InputError("these results are not those of a search")
    text = io.StringIO(results.attrs[name])
    return pd.read_csv(text, float_precision="round_trip", keep_default_na=False, na_values=[""])


def candidates(results: xr.Dataset) -> pd.DataFrame:
    """Every candidate of a search, with its values and its score, as in candidates.csv."""
    return _table(results, "candidates")


def best(results: xr.Dataset) -> pd.DataFrame:
    """Each point's best candidate, with its score on a fresh seed, as in best.csv."""
    return _table(results, "best")
