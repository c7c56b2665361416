"""Messages as bytes. web/wire.js reads them."""

import binascii
import json
import zlib
from typing import Any

import numpy as np


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
        floats = {
            "float64": binascii.b2a_base64(np.ascontiguousarray(value, "<f8").data, newline=False).decode()
        }
        return floats if value.ndim < 2 else floats | {"shape": value.shape}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be sent to the browser")


def encode(data: Any) -> bytes:
    """JSON, with numeric arrays as base64."""
    return json.dumps(
        data, default=_as_json, separators=(",", ":"), allow_nan=False, check_circular=False
    ).encode()


def packed(data: Any) -> str:
    """The same, compressed, as base64."""
    return binascii.b2a_base64(zlib.compress(encode(data), 1), newline=False).decode()
