"""Fashion-MNIST, by Zalando Research, from Debian's dataset-fashion-mnist."""

import gzip
from pathlib import Path

import numpy as np

FOLDER = Path("/usr/share/datasets/fashion-mnist")


def examples(part, count):
    """`part` is train or t10k. Gives [example][1][28][28] and the labels."""

    def read(name, header, each):
        with gzip.open(FOLDER / f"{part}-{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(header + count * each), np.uint8, offset=header)

    return read("images-idx3", 16, 28 * 28).reshape(-1, 1, 28, 28), read("labels-idx1", 8, 1)
