"""Put a file on the disk whole or not at all, and say plainly why not."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.hosts import windows_files

_USUAL, _PRIVATE = 0o666, 0o600
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.7)  # Seconds.

Stamp = tuple[int, int]  # A file's size and time of change, which tell one version of it from the next.


def stamp_of(path: Path) -> Stamp | None:
    """None if there is no file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None


def is_same_file(path: Path, other: Path) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False


def check_destination(path: Path, overwrite: bool) -> Stamp | None:
    """Refuse a path before any work is done. Returns the version of the file that the save may replace."""
    stamp = stamp_of(path)
    if stamp and not overwrite and not path.is_dir():
        raise NeuralystError(
            f"{path} already exists.",
            "Give another name, or add --overwrite (in Python, overwrite=True) to replace it.",
        )
    check_writable(path)
    return stamp


def check_writable(path: Path) -> None:
    """Refuse a file that is open in Excel or LibreOffice, or that we may not replace or create."""
    if os.name == "nt":
        windows_files.check_name(path)
    try:
        target = path.resolve()
        if target.is_dir():
            raise NeuralystError(f"{path} is a folder.", "Give a file's name.")
        if not target.parent.is_dir():
            raise NeuralystError(f"There is no folder {path.parent}.", "Create it, or choose another.")
        if target.exists():
            _check_closed(path)
            _check_closed(target)
            if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
                raise NeuralystError(
                    f"{path} is read-only.", "Allow changes to it, or write to another file."
                )
        if not os.access(target.parent, os.W_OK):
            raise NeuralystError(f"The folder {target.parent} is read-only.", "Write to another folder.")
    except OSError as error:
        raise _explain_error(path, error) from error


def _check_closed(path: Path) -> None:
    for program, lock in (("Excel", f"~${path.name}"), ("LibreOffice", f".~lock.{path.name}#")):
        if os.path.lexists(path.with_name(lock)):
            raise NeuralystError(
                f"{path} is open in {program}.",
                f"Close it there. If it is closed already, delete the leftover file {lock} beside it.",
            )


def replace(
    path: Path,
    content: Iterable[bytes],
    replacing: Stamp | None = None,
    last_check: Callable[[], None] = lambda: None,
) -> None:
    """Write beside the path, then rename. Only the version `replacing` of a file is ever replaced.

    `last_check` may refuse just before the rename.
    """
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".neuralyst-{secrets.token_hex(4)}.tmp")

    def put_in_place() -> None:
        check_writable(path)
        last_check()
        found = stamp_of(target)
        if not found or not replacing:
            _rename_if_free(draft, target)
        elif found == replacing:
            draft.replace(target)
        else:
            raise NeuralystError(f"{path} has changed since the command began.", "It is left as it now is.")

    try:
        exists = target.exists()
        _create(draft, content, _PRIVATE if exists else _USUAL)
        try:
            if exists:
                _copy_permissions(target, draft)
            _retry(put_in_place)
        finally:
            with suppress(OSError):
                draft.unlink()
    except FileExistsError as error:
        cause = f"Another file appeared at {path} while the command ran."
        raise NeuralystError(cause, "It is left as it is.") from error
    except OSError as error:
        raise _explain_error(path, error) from error


def write_file(path: Path, content: bytes, replacing: Stamp | None = None) -> None:
    replace(path, [content], replacing)


def _retry(step: Callable[[], None]) -> None:
    """Antivirus and sync programs hold a new or changed file for a moment, which blocks a rename."""
    for pause in _RETRY_PAUSES:
        with suppress(PermissionError):
            return step()
        time.sleep(pause)
    return step()


def _rename_if_free(draft: Path, target: Path) -> None:
    """A POSIX rename replaces whatever it finds, but a new link fails if the name is taken."""
    try:
        os.link(draft, target)
    except OSError:
        if target.exists():
            raise FileExistsError(target) from None
        draft.rename(target)  # This drive has no hard links.


def save_recovery_copy(path: Path, content: Callable[[], Iterable[bytes]]) -> Path | None:
    """Save under a new name: beside `path`, or else in the first of the user's folders that takes it."""
    for folder in _recovery_folders(path):
        with suppress(OSError):
            names = (f"{path.stem} (Neuralyst copy{f' {n}' if n > 1 else ''}){path.suffix}" for n in count(1))
            copy = next(folder / name for name in names if not os.path.lexists(folder / name))
            _create(copy, content(), _PRIVATE)
            return copy
    return None


def _recovery_folders(path: Path) -> Iterator[Path]:
    yield path.absolute().parent
    with suppress(RuntimeError):
        yield Path.home()
    with suppress(OSError):
        yield Path(tempfile.gettempdir())


def _create(path: Path, content: Iterable[bytes], mode: int) -> None:
    file = open(path, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
    try:
        with file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _copy_permissions(source: Path, copy: Path) -> None:
    """As far as the user and the drive allow: a memory stick or a network share may keep none."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(copy, -1, source.stat().st_gid)
            os.chown(copy, source.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(source, copy)
    if os.name == "nt":
        windows_files.copy_protection(source, copy)
    if hasattr(os, "listxattr"):  # Linux keeps access lists here. Without them, the group bits allow more.
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(copy, name, os.getxattr(source, name))


def _explain_error(path: Path, error: OSError) -> NeuralystError:
    if error.errno in _NO_ROOM:
        return NeuralystError(f"The disk is full, so {path} could not be saved.", "Free some space.")
    if isinstance(error, PermissionError):
        cure = "Close it in any program that has it open, or write to another file."
        return NeuralystError(f"{path} could not be saved: it is in use or read-only.", cure)
    return NeuralystError(f"{path} could not be saved: {error.strerror or error}.", "Write to another file.")
