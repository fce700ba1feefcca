"""What Undo needs, kept between clicks: each click is a new process.

The files hold the user's cells, so only the user may read them, and they are not kept for long.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from neuralyst_xl.hosts.excel.undo.snapshot import Snapshot, digest_of, looks_among
from neuralyst_xl.resources import app_folder
from neuralyst_xl.sheet.cells.changes import Change

KEPT_DAYS = 7
MOST_FILES = 20
_FORMAT = b"neuralyst-xl undo 1\n"


@dataclass
class UndoRecord:
    """`looks` holds how we drew a whole sheet, by a digest of its cells, since looks cannot be read back."""

    snapshot: Snapshot | None = None
    looks: dict[tuple[str, bytes], list[Change]] = field(default_factory=dict)


def private_folder(name: str) -> Path:
    folder = app_folder() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class RecordFile:
    """A workbook has two: for its last command, and for a write that has begun and not ended."""

    def __init__(self, workbook: str, suffix: str) -> None:
        self._name = hashlib.sha256(os.fsencode(workbook)).hexdigest()[:32] + suffix
        self.is_ours = False  # Whether this process wrote it.

    def load(self) -> UndoRecord:
        """A file that is missing, damaged or from another release holds nothing to undo."""
        with suppress(Exception):
            folder = private_folder("undo")
            _prune(folder)
            with (folder / self._name).open("rb") as file:
                if file.readline() == _FORMAT:
                    return pickle.load(file)
        return UndoRecord()

    def save(self, record: UndoRecord) -> None:
        """A full disk costs the undo, and not the command."""
        self.delete()
        self.is_ours = True
        with suppress(OSError):
            folder = private_folder("undo")
            handle, draft = tempfile.mkstemp(dir=folder)
            with os.fdopen(handle, "wb") as file:
                file.write(_FORMAT)
                pickle.dump(record, file)
            Path(draft).replace(folder / self._name)
            _prune(folder)

    def delete(self) -> None:
        with suppress(OSError):
            (private_folder("undo") / self._name).unlink(missing_ok=True)


class UndoStore:
    def __init__(self, workbook: str) -> None:
        self.last = RecordFile(workbook, ".last")
        self.unfinished = RecordFile(workbook, ".unfinished")

    def keep_for_undo(self, snapshot: Snapshot) -> None:
        looks = self.last.load().looks
        for sheet, kept in snapshot.sheets.items():
            if kept.footprint.is_whole_sheet:
                earlier = sheet, digest_of(kept.before)
                looks = {key: drawn for key, drawn in looks.items() if key[0] != sheet or key == earlier}
                drawn = looks_among([change for change in snapshot.changes if change.sheet == sheet])
                looks[sheet, digest_of(kept.after or {})] = drawn
        self.last.save(UndoRecord(snapshot, looks))
        self.unfinished.delete()


def _prune(folder: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    dated = sorted(((path.stat().st_mtime, path) for path in folder.iterdir()), reverse=True)
    for place, (written, path) in enumerate(dated):
        if place >= MOST_FILES or written < oldest:
            path.unlink(missing_ok=True)
