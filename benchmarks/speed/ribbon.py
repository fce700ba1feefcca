"""One click's CPU time, without its windows and without the time that the model of Excel takes to answer.

python -m benchmarks.speed.ribbon BOOK COMMAND OPTIONS_AS_JSON
"""

import gc
import importlib
import json
import sys
import time
from pathlib import Path
from unittest import mock


def click(path, command, options):
    from neuralyst_xl.addin.lean_imports import block_optional_libraries

    with block_optional_libraries():
        importlib.import_module("neuralyst_xl.hosts.excel")
    perform = importlib.import_module("neuralyst_xl.ui.clicks").perform
    ours = time.process_time()  # So far, what the add-in's entry imports.

    from tests.support.excel.com import Dispatch
    from tests.support.excel.model import ModelExcel
    from tests.support.excel.simulated import running

    def discount(function):
        def call(*arguments, **named):
            nonlocal ours
            started = time.process_time()
            try:
                return function(*arguments, **named)
            finally:
                ours -= time.process_time() - started

        return call

    calls = {name: discount(getattr(Dispatch, name)) for name in ("_get", "__setattr__")}
    with running(ModelExcel()) as excel, mock.patch.multiple(Dispatch, **calls):
        host = excel.open(path)
        gc.freeze()  # The model's cells are not ours to collect.
        started = time.process_time()
        if sheet := perform(command, host.open(), options, overwrite=True).show:
            host.reveal(sheet)
        return ours + time.process_time() - started


if __name__ == "__main__":
    print(click(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])))
