"""When two spellings are one term, and hashes that are the same in every process."""

import hashlib
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_ODD = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def fold(text: str) -> str:
    """NFC in lower case. Not `casefold`, which would make one word of "Buße" and "Busse"."""
    if text.isascii():
        return text.lower()
    lower = unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("ς", "σ")
    return unicodedata.normalize("NFC", lower)


def fold_all(texts: pa.Array) -> pa.Array:
    """`fold` for a column."""
    if is_ascii(texts):
        return pc.ascii_lower(texts)
    lower = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(texts, "NFC")), "ς", "σ")
    return pc.utf8_normalize(lower, "NFC")


def is_ascii(texts: pa.Array) -> bool:
    return bool(text_bytes(texts).max(initial=0) < 128)


def tidy(text: str) -> str:
    """NFC, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def digest(*parts: object) -> str:
    return hashlib.sha256("\x1f".join(map(str, parts)).encode()).hexdigest()


def text_offsets(texts: pa.Array) -> NDArray[np.int32]:
    if not len(texts):
        return np.zeros(1, np.int32)
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def text_bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """All of a column's bytes, without a copy."""
    offsets = text_offsets(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def eight_bytes(data: NDArray[np.uint8], starts: NDArray[Any]) -> NDArray[np.uint64]:
    """The eight bytes at each start, as one number. `data` needs eight spare bytes."""
    words: NDArray[np.uint64] = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))[starts]
    return words


def mix(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Spreads every bit of the input over the whole output."""
    for _ in range(2):
        numbers = numbers * _ODD
        numbers ^= numbers >> np.uint64(32)
    return numbers


def hash_all(texts: pa.Array, seed: int = 0) -> NDArray[np.uint64]:
    """A 64-bit hash of each text."""
    offsets = text_offsets(texts).astype(np.int64)
    data = np.concatenate([text_bytes(texts), np.zeros(8, np.uint8)])
    starts, left = offsets[:-1] - offsets[0], np.diff(offsets)
    hashes = np.full(len(texts), int(digest(seed)[:16], 16), np.uint64)
    rows: slice | NDArray[np.intp] = slice(None)
    while len(left):
        words = eight_bytes(data, starts)
        if left.min() < 8:
            words &= _FIRST_BYTES.take(left, mode="clip")
        words ^= hashes[rows]
        hashes[rows] = mix(words)
        if len(longer := np.flatnonzero(left > 8)) < len(left):
            rows = longer if isinstance(rows, slice) else rows.take(longer)
            starts, left = starts.take(longer), left.take(longer)
        starts += 8
        left -= 8
    return hashes
