"""Writes the files that `ocl4dnn train` reads, for its benchmark and its tests."""

import ctypes
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from caffe_net import classes
from numpy.typing import NDArray


class _Value(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("data", ctypes.c_char_p))


def write_lmdb(folder: Path, records: Iterable[bytes]) -> None:
    library = ctypes.CDLL("liblmdb.so.0")

    def call(function: str, *arguments: object) -> None:
        if status := getattr(library, f"mdb_{function}")(*arguments):
            raise OSError(status, f"mdb_{function} failed", str(folder))

    folder.mkdir(parents=True)
    environment, transaction, table = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint()
    call("env_create", ctypes.byref(environment))
    call("env_set_mapsize", environment, ctypes.c_size_t(1 << 32))
    call("env_open", environment, bytes(folder), 0, 0o644)
    call("txn_begin", environment, None, 0, ctypes.byref(transaction))
    call("dbi_open", transaction, None, 0, ctypes.byref(table))
    for number, record in enumerate(records):
        call(
            "put",
            transaction,
            table,
            ctypes.byref(_Value(8, b"%08d" % number)),
            ctypes.byref(_Value(len(record), record)),
            0,
        )
    call("txn_commit", transaction)
    library.mdb_env_close(environment)


def datum(planes: NDArray[Any], label: int) -> bytes:
    """`planes` is [channel][y][x], of bytes or of floats."""
    values = {"data": planes.tobytes()} if planes.dtype == np.uint8 else {"float_data": planes.ravel().tolist()}
    sizes = dict(zip(("channels", "height", "width"), planes.shape, strict=True))
    return bytes(classes()["caffe.Datum"](label=int(label), **sizes, **values).SerializeToString())


def write_mean(path: Path, planes: NDArray[Any]) -> None:
    blob = classes()["caffe.Blob"](shape={"dim": (1, *planes.shape)}, data=planes.ravel().tolist())
    path.write_bytes(blob.SerializeToString())


def layer(kind: str, name: str, bottoms: str, settings: str = "") -> str:
    """Its first top has its name."""
    reads = "".join(f'bottom: "{bottom}" ' for bottom in bottoms.split())
    return f'layer {{ name: "{name}" type: "{kind}" {reads}top: "{name}" {settings} }}\n'


def data_layer(source: Path | str, batch: int, transform: str = "", phase: str = "") -> str:
    """Its tops are `data` and `label`."""
    settings = f'top: "label" data_param {{ source: "{source}" backend: LMDB batch_size: {batch} }} '
    rule = f"include {{ phase: {phase} }}" if phase else ""
    return layer("Data", "data", "", f"{settings} transform_param {{ {transform} }} {rule}")


def input_layer(*shape: int) -> str:
    return layer("Input", "data", "", f"input_param {{ shape {{ dim: {list(shape)} }} }}")
