"""The entry to the conversion of Brian2 networks, which imports Brian2 only when it is called."""

from collections.abc import Mapping
from typing import Any

from ._study import Model


def from_brian2(
    network: Any, duration: Any = None, *, namespace: Mapping[str, Any] | None = None
) -> Model:
    """A Brian2 network, as it now stands, as a model. This needs `pip install spikevote[brian2]`.

    Args:
        network: A `brian2.Network`, or `magic_network` for all of the script's objects.
        duration: The length of a trial, which is 1 s by default. It becomes `script.duration`.
        namespace: The script's constants. By default they are the caller's variables.

    Raises:
        NotImplementedError: For what can't be translated, with the feature and the object.
    """
    from brian2.core.namespace import get_local_namespace

    from .brian2._convert import model_of

    return model_of(
        network, duration, get_local_namespace(1) if namespace is None else namespace, 1
    )
