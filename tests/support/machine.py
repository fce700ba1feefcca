"""What a test may need from the machine that it runs on."""

import ctypes
import importlib
import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IS_WINE = sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")

windows_only = pytest.mark.skipif(
    sys.platform != "win32", reason="needs Windows' Python; .ci/windows runs it under Wine"
)
not_on_windows = pytest.mark.skipif(
    sys.platform == "win32", reason="needs the stand-in for pywin32, and xlwings has the real one here"
)


def missing(what):
    """Skip for want of a system program; in CI, which installs them all, fail."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def with_tk(module="tkinter"):
    """Import a module that needs Tk, which a Python may lack."""
    try:
        importlib.import_module("tkinter")
    except ImportError:
        missing("Tk")
    return importlib.import_module(module)


def with_rust(module):
    """Import a module that is written in Rust, whose standard library needs a DLL that Wine 8 lacks."""
    if IS_WINE:
        try:
            ctypes.WinDLL("bcryptprimitives")
        except OSError:
            pytest.skip(f"this Wine lacks bcryptprimitives.dll, which {module} needs")
    return importlib.import_module(module)


def with_dask():
    if IS_WINE:
        pytest.skip("Dask waits for Windows' coarse clock to repeat itself, which Wine's never does")
    return pytest.importorskip("distributed")


def outside_data(*parts):
    """A file or folder of other people's tables and workbooks, which are not part of the project."""
    path = Path(os.environ.get("NEURALYST_TEST_DATA", ROOT.parent / "shared")).joinpath(*parts)
    if not path.exists():
        pytest.skip("the outside tables and workbooks are absent; NEURALYST_TEST_DATA names their folder")
    return path
