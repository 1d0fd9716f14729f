"""Brian2's SI values and dimensions, in the units of the language.

Kelvin and candela become plain numbers, a kilogram V A s³/m², and a mole mM m³. So whatever is
consistent in Brian2 is consistent here.
"""

import math
from typing import Any

Powers = tuple[float, ...]

BASE = {"ms": 3, "mV": 3, "nA": 9, "um": 6, "mM": 0}  # So many decades under the SI unit.
NAMED: dict[Powers, str] = {
    (1, 0, 0, 0, 0): "s",
    (-1, 0, 0, 0, 0): "Hz",
    (0, 1, 0, 0, 0): "V",
    (0, 0, 1, 0, 0): "A",
    (0, -1, 1, 0, 0): "S",
    (1, -1, 1, 0, 0): "F",
    (0, 1, -1, 0, 0): "Ohm",
}
PREFIXES = {-12: "p", -9: "n", -6: "u", -3: "m", 0: "", 3: "k", 6: "M", 9: "G"}
LARGEST = 1e37  # It stands for infinity, which no variable can hold.


def powers_of(dim: Any) -> Powers:
    m, kg, s, ampere, _, mole, _ = dim._dims
    return (s + 3 * kg, kg, ampere + kg, m - 2 * kg + 3 * mole, mole)


def scale_of(dim: Any) -> float:
    """The factor from SI to the base units."""
    return float(10.0 ** sum(p * d for p, d in zip(powers_of(dim), BASE.values(), strict=True)))


def number(value: float) -> str:
    return f"{max(min(value, LARGEST), -LARGEST):.12g}"


def is_whole(dim: Any) -> bool:
    return all(power == round(power) for power in powers_of(dim))


def base_factors(dim: Any) -> str:
    """What gives a plain number this dimension, such as " * 1 mV / 1 ms"."""
    factors = sorted(zip(powers_of(dim), BASE, strict=True), reverse=True)
    return "".join(
        (" * " if power > 0 else " / ")
        + (f"1 {unit}" if abs(power) == 1 else f"(1 {unit})**{abs(power):g}")
        for power, unit in factors
        if power != 0
    )


def quantity(value: float, dim: Any) -> str:
    """An expression for an SI value, such as "200 pF". It needs brackets if it has an operator."""
    name = NAMED.get(powers_of(dim))
    if name is None or math.isinf(value):
        text = number(value * scale_of(dim)) + base_factors(dim)
        return (
            text.replace(" * 1 ", " ", 1) if text.count(" * 1 ") == 1 == text.count(" * ") else text
        )
    size = value if value != 0 else 1 / scale_of(dim)
    decade = min(max(3 * math.floor(math.log10(abs(size)) / 3 + 1e-9), -12), 9)
    if name in ("s", "V") or name == "Hz":
        decade = 0 if name == "Hz" or abs(value) >= 1 else -3
    return f"{number(value / 10.0**decade)} {PREFIXES[decade]}{name}"


def parameter_value(value: float, dim: Any) -> str:
    """The same as a parameter's value. It has no unit if that would need a fractional power."""
    if powers_of(dim) in NAMED and not math.isinf(value):
        return quantity(value, dim)
    powers = zip(powers_of(dim), BASE, strict=True) if is_whole(dim) else ()
    units = [("*" if p > 0 else "/") + unit for p, unit in powers for _ in range(round(abs(p)))]
    return f"{number(value * scale_of(dim))} {''.join(sorted(units)).removeprefix('*')}".strip()
