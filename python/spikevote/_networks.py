"""Networks that a program drives trial by trial."""

import operator
import os
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._run import Backend
from ._study import Study, source_of


class Networks:
    """All the networks of a model's study, which stay in the engine's memory between calls.

    Arrays have the dimensions (axes…, run, members…). The options are those of `run`.
    """

    def __init__(
        self,
        study: Study,
        *,
        set: Mapping[str, object] | None = None,
        backend: Backend = "auto",
        math: Literal["exact"] | None = None,
        threads: int = 0,
        devices: Sequence[int] = (),
    ) -> None:
        hardware = _core.Hardware(backend, math or "", threads, devices)
        self._adopt(_core.Networks.make(source_of(study, set), hardware), backend, threads, devices)

    def _adopt(
        self, core: _core.Networks, backend: Backend, threads: int, devices: Sequence[int]
    ) -> None:
        self._core, self._options = core, (backend, threads, devices)
        self._lock, self._user = threading.Lock(), os.getpid()
        self.coords: dict[str, list[Any]] = core.coords  # The axes and the runs.
        self.shape = tuple(map(len, self.coords.values()))
        for warning in core.warnings + core.take_warnings():
            warnings.warn(warning, stacklevel=3)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._user != os.getpid() and self._lock.locked():
            raise RuntimeError("another thread was using these networks when the process forked")
        self._user = os.getpid()
        with self._lock:
            yield

    @property
    def backend(self) -> str:
        return self._core.backend

    @property
    def learning_trials(self) -> int:
        """How many the networks have been through."""
        return self._core.learning_trials

    @property
    def failed(self) -> NDArray[np.bool_]:
        """Which networks have failed or been abandoned. Their measures are NaN from then on."""
        with self._alone():
            return np.reshape([bool(cause) for cause in self._core.failures()], self.shape)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        """A copy of a variable, a constant or a parameter, such as "feed.w", in its own unit."""
        with self._alone():
            return self._core.get(str(name))

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        """Set a `state` or a parameter, in the unit that it was declared in.

        Values broadcast. A DataArray goes by its coordinates, and by its `units` if it has any.
        """
        try:
            array = np.asarray(
                self._aligned(name, values) if isinstance(values, xr.DataArray) else values
            )
        except _core.InputError:
            raise
        except (KeyError, ValueError) as error:
            raise _core.InputError(f'the values for "{name}" don\'t fit: {error}') from None
        if array.dtype.kind not in "biuf":
            raise _core.InputError(f'"{name}" takes real numbers, not {array.dtype}')
        with self._alone():
            self._core.set(str(name), np.asarray(array, dtype=float, order="C"))

    def _aligned(self, name: str, values: xr.DataArray) -> NDArray[Any]:
        scale = self._core.scale_from(name, values.units) if "units" in values.attrs else 1
        known = self._core.member_dimensions(name)
        others = [key for key in values.dims if key not in (*self.coords, *known)]
        free = [key for key in known if key not in values.dims]
        if len(others) > len(free):
            raise ValueError(f"it lacks some of the dimensions {others}")
        # Dimensions with other names stand for the last of the members', as in broadcasting.
        values = values.rename(dict(zip(reversed(others), reversed(free), strict=False)))
        sizes = self[name].shape[len(self.shape) :]
        coords = self.coords | {key: list(range(n)) for key, n in zip(known, sizes, strict=True)}
        values = values.sel({key: own for key, own in coords.items() if key in values.indexes})
        values = values.expand_dims([key for key in coords if key not in values.dims])
        array = values.transpose(*coords).values
        return array if scale == 1 else array.astype(float) * scale

    def trial(
        self, count: int | None = None, *, learning: bool = True
    ) -> dict[str, NDArray[np.float32]]:
        """Run a trial and return its measures. With a count, the arrays gain a last dimension.

        Without learning, the model's `learning` is false, and the state still carries on. Ctrl-C
        stops between two trials, with all networks equally far.
        """
        try:
            trials = 1 if count is None else operator.index(count)
        except TypeError:
            raise _core.InputError(f"the count must be a whole number, not {count!r}") from None
        with self._alone():
            measures = self._core.trial(min(max(trials, -1), 2**62), bool(learning))
            for warning in self._core.take_warnings():
                warnings.warn(warning, stacklevel=2)
        return (
            measures if count is not None else {name: own[..., 0] for name, own in measures.items()}
        )

    def copy(self, *, backend: Backend | None = None) -> "Networks":
        """Networks that go on with the same bits, on this back end or another."""
        twin = Networks.__new__(Networks)
        own, threads, devices = self._options
        twin._restore(
            self.__getstate__()[0], backend or own, threads, devices if backend is None else ()
        )
        return twin

    def _restore(
        self, saved: bytes, backend: Backend, threads: int, devices: Sequence[int]
    ) -> None:
        hardware = _core.Hardware(backend, "", threads, devices)
        self._adopt(_core.Networks.restored(saved, hardware), backend, threads, devices)

    def __getstate__(self) -> tuple[bytes, Backend, int]:
        """A pickle takes a GPU only if it finds one."""
        backend, threads, _ = self._options
        with self._alone():
            return self._core.save(), "auto" if backend == "cuda" else backend, threads

    def __setstate__(self, state: tuple[bytes, Backend, int]) -> None:
        self._restore(*state, ())

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(values)}" for name, values in self.coords.items())
        return (
            f"<Networks ({sizes}) on {self.backend}, after {self.learning_trials} learning trials>"
        )
