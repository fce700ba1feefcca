"""For a program on the test desktop: a workbook open in a stand-in for Excel, whose buttons it presses."""

import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.excel.model import ModelExcel
from tests.support.excel.simulated import running


class _Threads(list):
    def append(self, member):
        super().append(threading.current_thread())


@contextmanager
def workbook_in_excel(path):
    """Gives the spreadsheet and the host. The workbook is saved at the end."""
    with _over_com() if sys.platform == "win32" else _simulated() as excel:
        yield excel, excel.open(Path(path))
        excel.save(Path(path))


@contextmanager
def _simulated():
    with running(ModelExcel()) as excel:
        excel.traffic.calls = _Threads()
        yield excel
        assert set(excel.traffic.calls) == {threading.main_thread()}, "Excel was called from another thread"


@contextmanager
def _over_com():
    from tests.support.excel.com_client import connected, server

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        server(Path(folder)) as window,
        connected(window, Path(folder)) as excel,
    ):
        yield excel
