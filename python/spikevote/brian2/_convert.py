"""A Brian2 network as a model to read, edit and study."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import brian2 as b2
from brian2.core.magic import MagicNetwork
from brian2.devices.device import all_devices, reset_device

from .._study import Model
from . import _units
from ._device import prepare
from ._translation import Translation


def model_of(network: Any, duration: Any, namespace: Mapping[str, Any], level: int) -> Model:
    duration = 1 * b2.second if duration is None else duration
    if not b2.have_same_dimensions(duration, b2.second) or not duration > 0:
        raise ValueError(f"the duration must be a positive time, such as 1*second, not {duration}")
    if isinstance(network, MagicNetwork):
        network._update_magic_objects(level=level + 1)
    pathways = [own for own in network.sorted_objects if hasattr(own, "_pushspikes_codeobj")]
    b2.set_device("spikevote", **all_devices["spikevote"].build_options)
    try:
        objects = prepare(network, namespace, network.t + duration)
        network.after_run()
    finally:
        reset_device()
        for pathway in pathways:  # Brian2 would keep it for a run on another device.
            pathway._pushspikes_codeobj = None
    if not objects:
        raise ValueError("the network has no objects")

    translation = Translation(
        objects, namespace, (network.t_, network.t_ + float(duration)), False, 8
    )
    recipes, draft = all_devices["spikevote"].recipes, translation.draft
    translation.variables.recipe = partial(recipes.first_values, translation)
    translation.add_all()
    for links in translation.links.values():
        if len(links.group.columns) == 2:
            links.group.rule = recipes.wiring(translation, links.synapses)
        if links.lines and network.t_ > 0:
            warnings.warn(
                f"the model starts without the spikes on their way in '{links.synapses.name}'",
                stacklevel=3,
            )
    for runner in translation.runners:
        if (
            getattr(runner, "template", "") in ("threshold", "spikegenerator")
            and getattr(runner, "event", "spike") == "spike"
        ):
            group = translation.variables.home(runner.group).group
            count = draft.state(group, "spike_count")
            with draft.under(translation.grid.tick(runner.clock)):
                draft.add(group, f"{count} += {translation.variables.event(runner.group, 'spike')}")
            draft.measures.append(
                f"measure {group.name}_rate = mean({count} for {group.name}) / t in Hz"
            )
    length = draft.parameter(draft.script, "duration", float(duration), b2.second.dim)
    return draft.model(
        _units.quantity(translation.grid.dt, b2.second.dim), f"{draft.script.name}.{length}"
    )
