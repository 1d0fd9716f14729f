"""From Python values to the text that the C++ library reads."""

import csv
import hashlib
import io
import os
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w
from numpy.typing import ArrayLike, NDArray

from ._core import InputError, Source

PathLike = str | os.PathLike[str]
Study = PathLike | Mapping[str, object]


@dataclass(frozen=True)
class Stimuli:
    """Arrays in place of a file, as the value of "table.file" or "table.test_file".

    `inputs` is [stimulus, input cell]. Give either `labels` or `target_rad`, one for each stimulus.
    """

    inputs: ArrayLike
    labels: ArrayLike | None = None
    target_rad: ArrayLike | None = None

    def to_csv(self) -> str:
        if (self.labels is None) == (self.target_rad is None):
            raise InputError("Stimuli needs either labels or target_rad")
        inputs = np.asarray(self.inputs, dtype=float)
        targets = np.asarray(self.target_rad if self.labels is None else self.labels)
        if inputs.ndim != 2 or targets.shape != inputs.shape[:1]:
            raise InputError(
                f"Stimuli needs a matrix and a target for each of its rows, "
                f"not the shapes {inputs.shape} and {targets.shape}"
            )
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(["target_rad" if self.labels is None else "label", *range(inputs.shape[1])])
        writer.writerows(
            [target, *row] for target, row in zip(targets.tolist(), inputs.tolist(), strict=True)
        )
        return text.getvalue()


@dataclass(frozen=True)
class Model:
    """A model's text in place of its file, as the value of "model".

    `files` has the contents of any tables and events that the text names.
    """

    text: str
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False, hash=False)

    def __str__(self) -> str:
        return textwrap.dedent(self.text)

    def save(self, path: PathLike) -> None:
        """Write the text as this file, and its tables beside it."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        for name, contents in self.files.items():
            (Path(path).parent / name).write_bytes(contents)
        Path(path).write_text(str(self), encoding="utf-8")


@dataclass(frozen=True)
class Events:
    """Arrays in place of a file, as the value of a key that a model declares with `events`.

    Each has one entry for each spike, but for `labels`, which has one for each sample.
    """

    cell: ArrayLike
    time_ms: ArrayLike
    sample: ArrayLike | None = None
    labels: ArrayLike | None = None

    def to_csv(self) -> str:
        given = {"cell": self.cell, "time_ms": self.time_ms, "sample": self.sample}
        columns = {name: np.asarray(values) for name, values in given.items() if values is not None}
        shapes = {name: values.shape for name, values in columns.items()}
        if set(shapes.values()) != {(columns["cell"].size,)}:
            raise InputError(f"Events needs an entry for each spike, but has the shapes {shapes}")
        spikes = pd.DataFrame({"sample": np.zeros(columns["cell"].size, dtype=int), **columns})
        if self.labels is None:
            return spikes.to_csv(index=False)
        labels = np.ravel(self.labels)
        samples = pd.DataFrame({"sample": np.arange(labels.size), "label": labels})
        return pd.concat([spikes, samples]).to_csv(index=False)


def _array_npy(array: object) -> bytes:
    file = io.BytesIO()
    np.save(file, _numbers(array))
    return file.getvalue()


def _numbers(table: object) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a table holds only numbers: {error}") from None
    if np.isinf(numbers).any():
        raise InputError("a table's numbers must be finite, or NaN where they are missing")
    return numbers


def _table_csv(table: object) -> str:
    """A matrix or a DataFrame as a model's table. It keeps its headings, but not its index."""
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(_numbers(table))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), int))
    _numbers(frame.select_dtypes("number"))
    names = [name if isinstance(name, str) else f"column_{name}" for name in frame.columns]
    return frame.to_csv(index=False, header=names, na_rep="nan", lineterminator="\n")


@dataclass
class StudyWriter:
    """Writes a study as TOML, and keeps the files that its arrays and models stand for."""

    files: dict[str, bytes] = field(default_factory=dict)

    def document(self, study: Mapping[str, object]) -> str:
        return "\n".join(
            f"{self.value(str(key))} = {self.value(own)}" for key, own in study.items()
        )

    def value(self, value: object) -> str:
        """Within a mixed list, tomli-w writes tables inline, which keeps the order of the axes."""
        lines = tomli_w.dumps({"list": [0, self._plain(value)]}).split("\n")[2:-2]
        return " ".join(line.strip(" ") for line in lines).removesuffix(",")

    def _plain(self, value: object) -> object:
        if isinstance(value, Stimuli | Events):
            return self._file(type(value).__name__.lower(), value.to_csv(), ".csv")
        if isinstance(value, Model):
            self.files.update(value.files)
            return self._file("model", str(value), ".model")
        if getattr(value, "ndim", None) == 2:
            return self._file("table", _table_csv(value), ".csv")
        if getattr(value, "ndim", None) == 3:
            return self._file("table", _array_npy(value), ".npy")
        if isinstance(value, np.floating):
            return float(str(value))  # A float32 of 0.1 means 0.1.
        if hasattr(value, "__array__") and not isinstance(value, np.generic):
            array = np.asarray(value)
            return self._plain(array[()] if array.ndim == 0 else list(array))
        if isinstance(value, np.str_ | np.bool_ | np.integer):
            return value.item()
        if isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return {str(key): self._plain(own) for key, own in value.items()}
        if isinstance(value, Iterable):
            return [self._plain(own) for own in value]
        raise InputError(f"{value!r} can't stand in a study")

    def overrides(self, keys: Mapping[str, object] | None) -> list[str]:
        return [f"{key}={self.value(value)}" for key, value in (keys or {}).items()]

    def _file(self, stem: str, contents: str | bytes, suffix: str) -> str:
        data = contents.encode() if isinstance(contents, str) else contents
        name = f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}{suffix}"
        self.files[name] = data
        return name


def source_of(study: Study, overrides: Mapping[str, object] | None) -> Source:
    writer = StudyWriter()
    text = writer.document(study) if isinstance(study, Mapping) else ""
    path = None if isinstance(study, Mapping) else Path(study)
    return Source(path, text, writer.overrides(overrides), writer.files)
