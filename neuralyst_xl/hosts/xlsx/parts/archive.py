"""The zip around a workbook. Parts stay compressed in memory, so an untouched one is copied as it is."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from neuralyst_xl.errors import NeuralystError

MOST_UNPACKED = 2 * 2**30
MOST_PARTS = 65_534
BLOCK = 2**19  # Small enough for the arrays made from one block to stay in the processor's cache.

_LOCAL_HEADER = struct.Struct("<26xHH")
_ENTRY = struct.Struct("<HHHHHIIIHH")
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1
_FIRST_OF_1980 = 0x21

Fingerprint = list[tuple[str, int, int]]


class DamagedFileError(Exception):
    """The file breaks the format's rules."""


@dataclass(frozen=True)
class Part:
    name: str
    packed: bytes
    size: int
    checksum: int
    method: int = zipfile.ZIP_DEFLATED

    @staticmethod
    def pack(name: str, blocks: Iterable[bytes]) -> Part:
        deflater = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
        packed, size, checksum = [], 0, 0
        for block in blocks:
            packed.append(deflater.compress(block))
            size += len(block)
            checksum = zlib.crc32(block, checksum)
        return Part(name, b"".join([*packed, deflater.flush()]), size, checksum)

    def blocks(self) -> Iterator[bytes]:
        size = checksum = 0
        for block in self._unpack():
            size += len(block)
            if size > self.size:
                break
            checksum = zlib.crc32(block, checksum)
            yield block
        if (size, checksum) != (self.size, self.checksum):
            raise DamagedFileError(f"{self.name} does not match its checksum")

    def _unpack(self) -> Iterator[bytes]:
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        for start in range(0, len(self.packed), BLOCK):
            pending = self.packed[start : start + BLOCK]
            if self.method == zipfile.ZIP_STORED:
                yield pending
                continue
            while block := inflater.decompress(pending, BLOCK):
                yield block
                pending = inflater.unconsumed_tail


def fingerprint_parts(parts: Iterable[Part]) -> Fingerprint:
    """Stands for a file's content. A file's time can change without the content, and the reverse."""
    return [(part.name, part.size, part.checksum) for part in parts]


def fingerprint_file(path: Path) -> Fingerprint | None:
    try:
        return [(entry.filename, entry.file_size, entry.CRC) for entry in _entries(path)]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return None


def _entries(file: BinaryIO | Path) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(file) as archive:
        return [entry for entry in archive.infolist() if not entry.filename.endswith("/")]


def read_archive(file: BinaryIO) -> list[Part]:
    entries = _entries(file)
    check_unpacked_size([max(entry.file_size, entry.compress_size) for entry in entries])
    if sum(entry.compress_size for entry in entries) > file.seek(0, 2):
        raise DamagedFileError("its parts are larger than the file")
    return [_read_part(file, entry) for entry in entries]


def check_unpacked_size(sizes: Collection[int]) -> None:
    cure = "Copy the table into a workbook of its own, or use fewer rows."
    if sum(sizes) > MOST_UNPACKED:
        raise NeuralystError(
            f"The workbook unpacks to {sum(sizes) / 2**30:.1f} GiB, and the limit is 2 GiB.", cure
        )
    if len(sizes) > MOST_PARTS:
        raise NeuralystError(f"The workbook has {len(sizes):,} parts, and the limit is {MOST_PARTS:,}.", cure)


def _read_part(file: BinaryIO, entry: zipfile.ZipInfo) -> Part:
    if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DamagedFileError(f"{entry.filename} is packed in a way that Excel does not read")
    file.seek(max(entry.header_offset, 0))
    header = file.read(_LOCAL_HEADER.size)
    if len(header) < _LOCAL_HEADER.size or not header.startswith(b"PK\3\4"):
        raise DamagedFileError(f"{entry.filename} is not where the file says it is")
    file.seek(sum(_LOCAL_HEADER.unpack(header)), 1)
    return Part(
        entry.filename, file.read(entry.compress_size), entry.file_size, entry.CRC, entry.compress_type
    )


def archive_bytes(parts: Collection[Part]) -> Iterator[bytes]:
    """The zip, piece by piece. zipfile cannot store data that is already compressed."""
    directory, offset = [], 0
    for part in parts:
        name = part.name.encode()
        flags = 0 if name.isascii() else _UTF8_NAME
        sizes = len(part.packed), part.size, len(name), 0
        entry = _ENTRY.pack(20, flags, part.method, 0, _FIRST_OF_1980, part.checksum, *sizes)
        directory.append(b"PK\1\2\x14\0" + entry + struct.pack("<10xI", offset) + name)
        header = b"PK\3\4" + entry + name
        yield header
        yield part.packed
        offset += len(header) + len(part.packed)
    listing = b"".join(directory)
    yield listing + b"PK\5\6" + struct.pack("<4xHHII2x", len(parts), len(parts), len(listing), offset)
