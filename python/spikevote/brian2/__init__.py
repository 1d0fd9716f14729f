"""Importing this lets a Brian2 script run on Spikevote, by `set_device("spikevote")`."""

from brian2.devices.device import all_devices

from ._device import SpikevoteDevice

all_devices["spikevote"] = SpikevoteDevice()
