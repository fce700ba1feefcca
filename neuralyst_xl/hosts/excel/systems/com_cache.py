"""pywin32's generated wrappers of Excel (`gen_py`), kept where no cleaner of temporary files breaks them.

By default all programs share one such cache under %TEMP%. Once it is damaged, every call to Excel fails with
"has no attribute 'CLSIDToClassMap'", and pywin32 does not mend it.
"""

from __future__ import annotations

import importlib
import pickletools
import shutil
import sys
from pathlib import Path

from neuralyst_xl.resources import app_folder


def use_own_cache() -> None:
    """Must come before xlwings is imported, which fills the cache. Does nothing without pywin32."""
    if "win32com.client" in sys.modules:  # The program that imported us has chosen its cache.
        return
    try:
        importlib.import_module("pywintypes")  # It finds the libraries that win32com needs.
        win32com = importlib.import_module("win32com")
    except ImportError:
        return
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    folder = app_folder() / "gen_py" / version
    if not _is_whole(folder):
        shutil.rmtree(folder, ignore_errors=True)
    vars(win32com)["__gen_path__"] = str(folder)
    win32com.gen_py.__path__ = [str(folder)]


def _is_whole(folder: Path) -> bool:
    """Nothing is imported to find out: xlwings has to patch pywin32 before a wrapper loads."""
    try:
        with (folder / "dicts.dat").open("rb") as index:
            for _ in ("version", "classes"):
                list(pickletools.genops(index))
        wrappers = [each / "__init__.py" if each.is_dir() else each for each in folder.glob("*x*x*x*")]
        return all(b"CLSIDToClassMap" in wrapper.read_bytes() for wrapper in wrappers)
    except (OSError, ValueError):
        return False
