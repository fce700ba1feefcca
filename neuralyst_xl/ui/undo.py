"""The button Undo Last Command."""

from __future__ import annotations

from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, cast

from neuralyst_xl.hosts.file_host import FileHost
from neuralyst_xl.hosts.host import Host
from neuralyst_xl.ui.guards import lock_excel
from neuralyst_xl.ui.message_boxes import MessageBox, confirm

if TYPE_CHECKING:
    from neuralyst_xl.hosts.excel import ExcelHost


def ask_and_undo(title: str, host: Host) -> None:
    """It asks first, since what it takes back may be a long training."""
    with nullcontext() if isinstance(host, FileHost) else lock_excel(cast("ExcelHost", host)):
        told = host.undo(partial(confirm, title))
    MessageBox(title, "i", told, ("OK",)).ask()
