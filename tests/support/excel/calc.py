"""A live LibreOffice Calc. UNO is reached through a second process, so any Python can run the tests."""

import os
import pickle
import subprocess
import uuid
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.support.machine import missing, program


class UnoError(Exception):
    pass


class Remote:
    """A UNO object in the bridge's process."""

    def __init__(self, bridge, number):
        vars(self).update(_bridge=bridge, _number=number)

    def __getattr__(self, name):
        is_method = name[0].islower() and name != "value"  # UNO's properties are capitalised.
        return partial(self._ask, "call", name) if is_method else self._ask("get", name)

    def __setattr__(self, name, value):
        self._ask("set", name, value)

    def _ask(self, action, *arguments):
        pickle.dump(_outward((action, self, *arguments)), self._bridge.stdin, protocol=4)
        self._bridge.stdin.flush()
        done, answer = pickle.load(self._bridge.stdout)
        if not done:
            raise UnoError(answer)
        return self._inward(answer)

    def _inward(self, value):
        if isinstance(value, tuple):
            return tuple(map(self._inward, value))
        return Remote(self._bridge, value["held"]) if isinstance(value, dict) else value


def _outward(value):
    if isinstance(value, tuple | list):
        return tuple(map(_outward, value))
    return {"held": value._number} if isinstance(value, Remote) else value


class Office:
    def __init__(self, bridge):
        self.uno, context = Remote(bridge, 0), Remote(bridge, 1)
        self.desktop = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)

    def struct(self, kind, **fields):
        made = self.uno.createUnoStruct(f"com.sun.star.{kind}")
        for name, value in fields.items():
            setattr(made, name, value)
        return made

    def options(self, **values):
        return [self.struct("beans.PropertyValue", Name=name, Value=value) for name, value in values.items()]

    def enum(self, kind, value):
        return self.uno._ask("call", "Enum", f"com.sun.star.{kind}", value)

    def sequence(self, kind, items):
        return self.uno._ask("call", "Any", f"[]com.sun.star.{kind}", items)


@contextmanager
def office(profile):
    python = os.environ.get("NEURALYST_UNO_PYTHON", "/usr/bin/python3")
    soffice_path = program("soffice")
    if (
        not Path(python).exists()
        or subprocess.run([python, "-c", "import uno"], capture_output=True).returncode
    ):
        missing("python3-uno")
    pipe = uuid.uuid4().hex
    start = [soffice_path, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    serve = [python, "-I", Path(__file__).with_name("calc_bridge.py"), pipe]
    with (
        subprocess.Popen([*start, f"--accept=pipe,name={pipe};urp;"], stderr=subprocess.DEVNULL) as soffice,
        subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bridge,
    ):
        try:
            reached = Office(bridge)
            try:
                yield reached
            finally:
                with suppress(UnoError):  # It may hang up before it answers.
                    reached.desktop.terminate()
                soffice.wait(60)
        finally:
            soffice.terminate()
