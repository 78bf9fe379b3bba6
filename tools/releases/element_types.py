"""ONNX's element types, as rules spell them."""

from collections.abc import Iterable

# In the order of ONNX's numbers.
NAMES = {
    "float": "f32", "uint8": "u8", "int8": "i8", "uint16": "u16", "int16": "i16", "int32": "i32", "int64": "i64",
    "string": "string", "bool": "bool", "float16": "f16", "double": "f64", "uint32": "u32", "uint64": "u64",
    "complex64": "c64", "complex128": "c128", "bfloat16": "bf16", "float8e4m3fn": "f8e4m3fn",
    "float8e4m3fnuz": "f8e4m3fnuz", "float8e5m2": "f8e5m2", "float8e5m2fnuz": "f8e5m2fnuz", "uint4": "u4", "int4": "i4",
    "float4e2m1": "f4e2m1", "float8e8m0": "f8e8m0", "uint2": "u2", "int2": "i2",
    "float6e2m3": "f6e2m3", "float6e3m2": "f6e3m2",
}  # fmt: skip


def element_types(constraint: Iterable[str]) -> tuple[str, ...]:
    """Those of the plain tensors among type strings such as `tensor(float)`."""
    allowed = set(constraint)
    return tuple(ours for theirs, ours in NAMES.items() if f"tensor({theirs})" in allowed)
