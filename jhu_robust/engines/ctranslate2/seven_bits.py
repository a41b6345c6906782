"""int8 that cannot overflow on an x86 processor without VNNI.

Such a processor adds each two products of 8 bits into 16 bits, which saturate. Weights of 7 bits fit.
"""

import io
import struct
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

_WEIGHTS = "model.bin"
_LARGEST, _LARGEST_OF_8_BITS = 63, 127
# CTranslate2's numbers for the two types.
_FLOAT32, _INT8 = 0, 1


class _Variable(NamedTuple):
    name: str
    shape: tuple[int, ...]
    number_type: int
    content: bytes


@cache
def saturates() -> bool:
    """Whether this processor is one of those. Only Linux tells."""
    try:
        flags = set(Path("/proc/cpuinfo").read_text().split())
    except OSError:
        return False
    return "sse2" in flags and not flags & {"avx512_vnni", "avx_vnni"}


def int8_files(model: Path) -> dict[str, BinaryIO] | None:
    """What CTranslate2 takes as `files` to run a model in int8 on the CPU. With None it reads the folder."""
    if not saturates():
        return None
    others = (file for file in model.iterdir() if file.is_file() and file.name != _WEIGHTS)
    files: dict[str, BinaryIO] = {file.name: io.BytesIO(file.read_bytes()) for file in others}
    with (model / _WEIGHTS).open("rb") as given:
        try:
            return files | {_WEIGHTS: _with_seven_bits(given)}
        except struct.error as error:
            raise ValueError(f"{_WEIGHTS} is cut short") from error


def _with_seven_bits(given: BinaryIO) -> BinaryIO:
    version, kind, revision = _number(given, "I"), _text(given), _number(given, "I")
    variables = [each for _ in range(_number(given, "I")) for each in _narrowed(_variable(given))]
    written = io.BytesIO()
    written.write(struct.pack("<I", version) + _packed(kind) + struct.pack("<II", revision, len(variables)))
    for name, shape, number_type, content in variables:
        layout = struct.pack(f"<B{len(shape)}IBI", len(shape), *shape, number_type, len(content))
        written.writelines([_packed(name), layout, content])
    # What is left names the tied weights, whose scales CTranslate2 ties too.
    written.write(given.read())
    written.seek(0)
    return written


def _narrowed(variable: _Variable) -> list[_Variable]:
    """A matrix in float32 is quantised row by row. One in int8 is scaled down, as its scales are."""
    name, shape, number_type, content = variable
    shrinking = _LARGEST / _LARGEST_OF_8_BITS
    if name.endswith("weight_scale"):
        return [variable._replace(content=(np.frombuffer(content, "<f4") * shrinking).tobytes())]
    if not (name.endswith("weight") and len(shape) == 2):
        return [variable]
    if number_type == _INT8:
        table = np.rint(np.arange(256, dtype=np.uint8).view(np.int8) * shrinking).astype(np.int8)
        return [variable._replace(content=content.translate(table.tobytes()))]
    rows = np.frombuffer(content, "<f4").reshape(shape)
    largest = np.abs(rows).max(1)
    scales = (_LARGEST / np.where(largest > 0, largest, _LARGEST)).astype("<f4")
    return [
        _Variable(name, shape, _INT8, np.rint(rows * scales[:, None]).astype(np.int8).tobytes()),
        _Variable(f"{name}_scale", shape[:1], _FLOAT32, scales.tobytes()),
    ]


def _variable(stream: BinaryIO) -> _Variable:
    name, shape = _text(stream), tuple(_number(stream, "I") for _ in range(_number(stream, "B")))
    return _Variable(name, shape, _number(stream, "B"), stream.read(_number(stream, "I")))


def _number(stream: BinaryIO, code: str) -> int:
    return int(struct.unpack(f"<{code}", stream.read(struct.calcsize(code)))[0])


def _text(stream: BinaryIO) -> str:
    return stream.read(_number(stream, "H"))[:-1].decode()


def _packed(text: str) -> bytes:
    return struct.pack("<H", len(text.encode()) + 1) + text.encode() + b"\0"
