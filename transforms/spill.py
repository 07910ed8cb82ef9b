"""Arrow tables as bytes. In a run within one process, the bytes of a large table only say where it is.

Beam's local runner keeps every stage's output in memory, and copies it several times on the way.
Large tables therefore wait in a temporary file that has no name, and so cannot outlive the process.
"""

import mmap
import os
import struct
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import pyarrow as pa

from emolex.schemas.errors import error_at

_LARGE = 64 << 10
_PLACE = struct.Struct("<QQ")  # Shorter than any IPC stream.
_files: list[IO[bytes]] = []
_lock = threading.Lock()


@contextmanager
def to_disk() -> Iterator[None]:
    _files.append(file := tempfile.TemporaryFile())  # noqa: SIM115
    try:
        yield
    finally:
        _files.remove(file)
        with suppress(OSError):  # A full disk has been reported already.
            file.close()


def takes(table: pa.Table) -> bool:
    return len(_files) == 1 and table.get_total_buffer_size() >= _LARGE


def encode(table: pa.Table) -> bytes:
    if not takes(table):
        _write(table, sink := pa.BufferOutputStream())
        return bytes(sink.getvalue().to_pybytes())
    with _lock:
        end = _files[0].seek(0, os.SEEK_END)
        start = _files[0].seek(end + -end % mmap.ALLOCATIONGRANULARITY)
        try:
            _write(table, _files[0])
            _files[0].flush()
        except OSError as error:
            raise error_at(
                tempfile.gettempdir(), None, f"{error.strerror}; make room, or set TMPDIR"
            ) from None
        return _PLACE.pack(start, _files[0].tell() - start)


def _write(table: pa.Table, sink: object) -> None:
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)


def is_on_disk(data: bytes) -> bool:
    return len(data) == _PLACE.size


def decode(data: bytes) -> pa.Table:
    if not is_on_disk(data):
        return pa.ipc.open_stream(data).read_all()
    start, size = _PLACE.unpack(data)
    mapped = mmap.mmap(_files[0].fileno(), size, offset=start, access=mmap.ACCESS_READ)
    return pa.ipc.open_stream(pa.py_buffer(mapped)).read_all()
