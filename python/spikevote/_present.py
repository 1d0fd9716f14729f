"""Figures and comparisons of results."""

import base64
import html
import io
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import xarray as xr

from . import _core
from ._dataset import flattened, origin_of
from ._run import Backend, run, watching
from ._study import PathLike, Study, StudyWriter, source_of


@dataclass(frozen=True)
class Figure:
    """One figure, which a notebook shows inline."""

    caption: str
    files: Mapping[str, bytes] = field(repr=False)  # By suffix.

    def save(self, path: PathLike) -> None:
        """Write it as .png, .pdf or .svg, or its gnuplot script as .gp."""
        suffix = Path(path).suffix.lower()
        if suffix not in self.files:
            raise _core.InputError(f"{path} must end in one of {', '.join(self.files)}")
        Path(path).write_bytes(self.files[suffix])

    def _repr_png_(self) -> bytes:
        return self.files[".png"]


class Figures(dict[str, Figure]):
    """Figures by name. A notebook shows them all."""

    def _repr_html_(self) -> str:
        page = ""
        for own in self.values():
            image = base64.b64encode(own.files[".png"]).decode()
            page += f'<figure><img src="data:image/png;base64,{image}">'
            page += f"<figcaption>{html.escape(own.caption)}</figcaption></figure>"
        return page


def _opened(origin: Path | _core.Results, keys: Mapping[str, object]) -> _core.Results:
    for key in keys:
        if not key.startswith(("plot.", "analysis.")):
            raise _core.InputError(f"only plot.* and analysis.* keys can change here, not {key}")
    overrides = StudyWriter().overrides(keys)
    if isinstance(origin, Path):
        return _core.open_results(origin, overrides)
    return origin.restated(overrides) if overrides else origin


def plot(
    results: xr.Dataset | PathLike, *, set: Mapping[str, object] | None = None, **keys: object
) -> Figures:
    """Draw what `run` or `load` returned, or a results folder. It writes nothing.

    Keywords are keys of the [plot] table, as in `plot(results, band="sem", width_cm=8.5)`.
    """
    origin = origin_of(results) if isinstance(results, xr.Dataset) else Path(results)
    opened = _opened(origin, {"plot.svg": True, **(set or {}), **dict(flattened(keys, "plot."))})
    with tempfile.TemporaryDirectory() as folder:
        return Figures(
            (
                name,
                Figure(
                    caption,
                    {file.suffix: file.read_bytes() for file in Path(folder).glob(f"{name}.*")},
                ),
            )
            for name, caption in opened.render(Path(folder))
        )


def compare(
    sweep: xr.Dataset | Study,
    *,
    by: str = "",
    each: str | Sequence[str] | None = None,
    runs: int = 0,
    set: Mapping[str, object] | None = None,
    backend: Backend = "auto",
    threads: int = 0,
    devices: Sequence[int] = (),
    progress: bool = True,
) -> pd.DataFrame:
    """Run each condition's best point on a fresh seed, and test the paired differences.

    Args:
        sweep: What `run` or `load` returned, a results folder, or a study to run first.
        by: The axis of the conditions. By default that of plot.compare_to, or the first named one.
        each: Axes at each of whose values the conditions are compared. By default, any that sets
            a key of the group `task`. The other axes are tuned.
        runs: On the fresh seed. By default as many as the study has.

    Returns:
        The rows of confirmation.csv. Its `attrs["summary"]` says the same in words.
    """
    each = [each] if isinstance(each, str) else each
    if not isinstance(sweep, xr.Dataset) and (
        isinstance(sweep, Mapping) or not Path(sweep).is_dir()
    ):
        source_of(sweep, set).check_comparable(by, runs, each)
        sweep = run(
            sweep, set=set, backend=backend, threads=threads, devices=devices, progress=progress
        )
        set = None
    origin = origin_of(sweep) if isinstance(sweep, xr.Dataset) else Path(sweep)
    with watching(progress) as (show, warn):
        rows, summary = _opened(origin, set or {}).compare(
            origin if isinstance(origin, Path) else None,
            _core.Hardware(backend, "", threads, devices),
            by,
            runs,
            each,
            show,
            warn,
        )
    names = dict.fromkeys(["first", "second", "better"], str)
    table = pd.read_csv(io.StringIO(rows), converters=names)
    table.attrs["summary"] = summary
    return table
