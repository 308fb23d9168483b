"""What travels to a worker and back: plain bytes, so that the scheduler needs no TrajLab.

The worker's numpy may be another version, and its copy of TrajLab may have another name.
"""

import io
import pickle  # nosec B403: only to and from the user's own cluster, as Dask itself does
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..columns import is_uniform, uniform
from ..errors import TrajLabError

CORE = __name__.removesuffix(".remote.parcels")


def pack(value: Any) -> bytes:
    content = io.BytesIO()
    content.write(f"{CORE}\n".encode())
    _Packer(content, protocol=5).dump(value)
    return content.getvalue()


def unpack(parcel: bytes) -> Any:
    content = io.BytesIO(parcel)
    sender = content.readline().decode().strip()

    class Unpacker(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_ours = module.startswith(f"{sender}.")
            return super().find_class(
                CORE + module.removeprefix(sender) if is_ours else module, name
            )

    return Unpacker(content).load()


def answer(common: Any, parcel: bytes) -> bytes:
    """What a worker runs: its result, or else what it has to tell the user."""
    function, shared = common
    try:
        return pack(function(*shared, *unpack(parcel)))
    except TrajLabError as error:
        return pack(error)


@cache
def versions() -> tuple[int, str]:
    """A checksum of the core, and the versions on which a table's parcel depends."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    code = zlib.crc32("".join(file.read_text("utf-8") for file in files).encode())
    return code, f"pandas {pd.__version__} and pyarrow {pa.__version__}"


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            if is_uniform(value):
                return uniform, (value[0], len(value))
            content = pickle.PickleBuffer(np.require(value, requirements=("C", "W")))
            return _array, (content, value.dtype.str, value.shape)
        if isinstance(value, np.number | np.bool_):
            return type(value.item()), (value.item(),)
        return NotImplemented


def _array(content: bytearray, kind: str, shape: tuple[int, ...]) -> np.ndarray:
    return np.frombuffer(content, kind).reshape(shape)
