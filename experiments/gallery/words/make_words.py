"""Write made-up spoken words as spike times, in the layout of the Heidelberg data sets.

A word is three tones that glide across 70 channels for half a second. Each sample has its own
pitch and tempo, and a background of random spikes.
"""

import sys
from pathlib import Path

import h5py
import numpy as np

CHANNELS = 70
WORDS = 5


def write(path: Path, samples: int, glides: np.ndarray, random: np.random.Generator) -> None:
    labels = random.integers(WORDS, size=samples)
    with h5py.File(path, "w") as file:
        file["labels"] = labels.astype(np.uint16)
        times = file.create_dataset("spikes/times", samples, h5py.vlen_dtype(np.float16))
        units = file.create_dataset("spikes/units", samples, h5py.vlen_dtype(np.uint16))
        for sample, label in enumerate(labels):
            phase = np.sort(random.random(300))
            first, last = glides[label, random.integers(3, size=300)].T
            tones = first + (last - first) * phase + random.normal(random.normal(0, 2), 2, 300)
            channels = np.where(random.random(300) < 0.3, random.random(300) * CHANNELS, tones)
            times[sample] = phase * random.uniform(0.4, 0.5)
            units[sample] = channels.clip(0, CHANNELS - 1)


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    random = np.random.default_rng(1)
    glides = random.uniform(0, CHANNELS, (WORDS, 3, 2))
    write(folder / "train.h5", 500, glides, random)
    write(folder / "test.h5", 200, glides, random)


if __name__ == "__main__":
    main()
