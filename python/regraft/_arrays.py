"""Between NumPy's arrays and the bytes of tensors. The extension imports this when it first meets one."""

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from regraft._errors import Error

TYPES: dict[str, type[Any]] = {
    "bool": np.bool_,
    "i2": ml_dtypes.int2,
    "i4": ml_dtypes.int4,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "u2": ml_dtypes.uint2,
    "u4": ml_dtypes.uint4,
    "u8": np.uint8,
    "u16": np.uint16,
    "u32": np.uint32,
    "u64": np.uint64,
    "f4e2m1": ml_dtypes.float4_e2m1fn,
    "f6e2m3": ml_dtypes.float6_e2m3fn,
    "f6e3m2": ml_dtypes.float6_e3m2fn,
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f8e8m0": ml_dtypes.float8_e8m0fnu,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "c64": np.complex64,
    "c128": np.complex128,
}
# An array has a byte for each of these elements. A tensor packs them, low bits first.
PACKED_BITS = {"i2": 2, "u2": 2, "i4": 4, "u4": 4, "f4e2m1": 4, "f6e2m3": 6, "f6e3m2": 6}


@cache
def type_name(dtype: DTypeLike) -> str:
    given = np.dtype(dtype)
    if given.kind in "OSTU":
        return "string"
    for name, known in TYPES.items():
        if given == known or (not given.isnative and given.newbyteorder() == known):
            return name
    raise Error(f"no tensor can hold {given}")


def encode(source: ArrayLike, copy: bool) -> tuple[str, tuple[int, ...], NDArray[np.uint8] | list[bytes]]:
    array = np.asarray(source)
    name = type_name(array.dtype)
    if name == "string":
        if not all(isinstance(element, str | bytes) for element in array.flat):
            raise TypeError(f"expected an array of numbers or strings, not {source!r}")
        return name, array.shape, list(map(_bytes_of, array.flat))
    data = array.astype(TYPES[name], order="C", copy=copy).reshape(-1).view(np.uint8)
    if bits := PACKED_BITS.get(name):
        data = np.packbits(np.unpackbits(data[:, None], axis=1, count=bits, bitorder="little"), bitorder="little")
    return name, array.shape, data


def _bytes_of(string: str | bytes) -> bytes:
    return string.encode(errors="surrogateescape") if isinstance(string, str) else bytes(string)


def decode(name: str, shape: list[int], data: NDArray[np.uint8] | list[str]) -> NDArray[Any]:
    if isinstance(data, list):
        return np.array(data, dtype=object).reshape(shape)
    if bits := PACKED_BITS.get(name):
        digits = np.unpackbits(data, count=bits * int(np.prod(shape)), bitorder="little").reshape(-1, bits)
        data = np.packbits(digits, axis=1, bitorder="little")
    elements: NDArray[Any] = data.view(TYPES[name])
    return elements.reshape(shape)
