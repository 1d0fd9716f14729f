"""From Python values to the text that the C++ library reads."""

import csv
import hashlib
import io
import json
import os
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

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
    """A model's text in place of its file, as the value of "model"."""

    text: str


def _table_csv(table: object) -> str:
    """A matrix or a DataFrame as a model's table. It keeps its headings, but not its index."""
    try:
        numbers = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a table holds only numbers: {error}") from None
    if np.isinf(numbers).any():
        raise InputError("a table's numbers must be finite, or NaN where they are missing")
    names = getattr(table, "columns", range(numbers.shape[1]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(name if isinstance(name, str) else f"column_{name}" for name in names)
    writer.writerows(numbers.tolist())
    return text.getvalue()


@dataclass
class StudyWriter:
    """Writes TOML with inline tables, which keeps the order of a sweep's axes."""

    files: dict[str, str] = field(default_factory=dict)

    def document(self, study: Mapping[str, object]) -> str:
        return "\n".join(self._pairs(study))

    def value(self, value: object) -> str:
        if isinstance(value, Stimuli):
            value = self._file("stimuli", value.to_csv(), ".csv")
        elif isinstance(value, Model):
            value = self._file("model", textwrap.dedent(value.text), ".model")
        elif getattr(value, "ndim", None) == 2:
            value = self._file("table", _table_csv(value), ".csv")
        if isinstance(value, str | os.PathLike):
            return json.dumps(os.fspath(value), ensure_ascii=False)
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | float | np.integer | np.floating):
            return str(value)
        if isinstance(value, Mapping):
            return "{" + ", ".join(self._pairs(value)) + "}"
        if hasattr(value, "__array__"):
            array = np.asarray(value)
            return self.value(array[()] if array.ndim == 0 else list(array))
        if isinstance(value, Iterable):
            return "[" + ", ".join(map(self.value, value)) + "]"
        raise InputError(f"{value!r} can't stand in a study")

    def overrides(self, keys: Mapping[str, object] | None) -> list[str]:
        return [f"{key}={self.value(value)}" for key, value in (keys or {}).items()]

    def _file(self, stem: str, text: str, suffix: str) -> str:
        name = f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:8]}{suffix}"
        self.files[name] = text
        return name

    def _pairs(self, table: Mapping[str, object]) -> list[str]:
        return [f"{self.value(str(key))} = {self.value(value)}" for key, value in table.items()]


def source_of(study: Study, overrides: Mapping[str, object] | None) -> Source:
    writer = StudyWriter()
    text = writer.document(study) if isinstance(study, Mapping) else ""
    path = None if isinstance(study, Mapping) else Path(study)
    return Source(path, text, writer.overrides(overrides), writer.files)
