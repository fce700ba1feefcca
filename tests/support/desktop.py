"""Real windows worked by real keys and clicks: on a private X server, or on Wine's desktop."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.support.machine import IS_WINE, ROOT, program, with_tk

PATIENCE = 120  # Seconds. A first training compiles its kernels.

_PRESS = """
import pathlib, sys
from neuralyst_xl.hosts.file_host import FileHost
from neuralyst_xl.ui.entry import press

host = FileHost(pathlib.Path(sys.argv[1]))
for button in sys.argv[2:]:
    press(button, host)
"""


def until(look, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return found


@contextmanager
def _process(arguments, **details):
    with subprocess.Popen(list(map(str, arguments)), start_new_session=True, **details) as process:
        try:
            yield process
        finally:
            _end(process)


def _end(process):
    if sys.platform == "win32":
        process.kill()
        return
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)  # Lets an X server remove its socket.
        process.wait(5)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # With any LibreOffice that it started.


def desktop(home, **shape):
    """`home` takes the programs' documents and logs."""
    with_tk()
    return _windows_desktop(home, shape) if sys.platform == "win32" else _x_desktop(home, **shape)


@contextmanager
def _windows_desktop(home, shape):
    if not IS_WINE:
        pytest.skip("it would take over this desktop's mouse and keys; .ci/windows runs it under Wine")
    if shape:
        pytest.skip("Wine has one screen, of one density")
    from tests.support.windows_input import WindowsInput

    folders = {"USERPROFILE": home, "APPDATA": home / "config", "LOCALAPPDATA": home / "local"}
    yield Desktop(home, os.environ | {name: str(path) for name, path in folders.items()}, WindowsInput())


@contextmanager
def _x_desktop(home, dpi=96, size=(1366, 900)):
    """The server picks a free display."""
    xvfb, openbox, _ = map(program, ("Xvfb", "openbox", "xdotool"))
    with ExitStack() as stack:
        shape = ["-screen", 0, f"{size[0]}x{size[1]}x24", "-dpi", dpi]
        arguments = [xvfb, "-displayfd", 1, "-nolisten", "tcp", "-noreset", *shape]
        server = stack.enter_context(_process(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        environment = os.environ | {
            "DISPLAY": f":{int(server.stdout.readline())}",
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(home / "config"),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")),  # noqa: PTH111
        }
        manager = [openbox, "--sm-disable", "--startup", "echo ready"]
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        stack.enter_context(_process(manager, env=environment, **quiet)).stdout.readline()
        yield Desktop(home, environment, XInput(environment))


class XInput:
    def __init__(self, environment):
        self.environment = environment

    def tool(self, name, *arguments):
        command = [program(name), *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, check=True, capture_output=True, timeout=60
        ).stdout

    def click(self, x, y):
        self.tool("xdotool", "mousemove", x, y, "click", "--delay", 1, 1)

    def press(self, *keys):
        self.tool("xdotool", "key", "--delay", 5, *keys)

    def type(self, text):
        self.tool("xdotool", "type", "--delay", 3, "--", text)


class Desktop:
    def __init__(self, home, environment, input_device):
        self.home, self.environment, self.input = home, environment, input_device
        self.log = home / "config" / "neuralyst-xl" / "errors.log"

    @contextmanager
    def python(self, code, *arguments):
        with ExitStack() as stack:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.settimeout(PATIENCE)
            command = [sys.executable, "-m", "tests.support.probe", listener.getsockname()[1], code]
            details = {"env": self.environment, "cwd": ROOT, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(_process([*command, *arguments], **details))
            line = stack.enter_context(listener.accept()[0])
            line.settimeout(PATIENCE)
            yield Program(self, process, line)

    def neuralyst(self, *arguments):
        return self.python("from neuralyst_xl.cli import main; main()", *arguments)

    def press(self, book, *buttons):
        """Each of the buttons in turn, on a file."""
        return self.python(_PRESS, book, *buttons)


class Program:
    def __init__(self, desktop, process, line):
        self.desktop, self.process, self.line = desktop, process, line

    def windows(self):
        try:
            self.line.sendall(b"?")
            with self.line.makefile("rb") as lines:
                return json.loads(lines.readline())
        except (ConnectionError, ValueError):
            raise AssertionError(f"the program ended: {self.process.stderr.read()}") from None

    def front(self):
        return until(
            lambda: next((w for w in self.windows() if w["focused"] and w["parts"][1:]), None),
            "a focused window",
        )

    def window(self, title):
        """Wait until the window with the focus has this title, and is not the one that says Working."""

        def is_there():
            front = self.front()
            return front["title"] == title and all(
                part["text"] not in ("Working…", "Getting ready…") for part in front["parts"]
            )

        until(is_there, lambda: (title, self.texts()))

    def texts(self):
        return [part["text"] for part in self.front()["parts"] if part["text"]]

    def see(self, text):
        """Wait until the window with the focus shows `text`, and give the whole of what holds it."""
        return until(lambda: next((t for t in self.texts() if text in t), None), lambda: (text, self.texts()))

    def part(self, text):
        def find():
            return next((part for part in self.front()["parts"] if part["text"] == text), None)

        return until(find, lambda: (text, self.texts()))

    def parts(self, kind):
        return [part for part in self.front()["parts"] if part["kind"] == kind]

    def figure(self, caption):
        """The text under a caption."""
        left, top, *_ = self.part(caption)["box"]
        below = [part for part in self.parts("TLabel") if part["box"][0] == left and part["box"][1] > top]
        return min(below, key=lambda part: part["box"][1])["text"]

    def field(self, label):
        """The box to the right of a label."""
        _, top, _, height = self.part(label)["box"]
        boxes = [*self.parts("TEntry"), *self.parts("TCombobox")]
        return next(box for box in boxes if 0 <= top + height // 2 - box["box"][1] < box["box"][3])

    def click(self, target):
        """Click a part, or the enabled one that has this text."""
        if isinstance(target, str):
            until(lambda: "disabled" not in self.part(target)["states"], f"{target} to be enabled")
            target = self.part(target)
        left, top, width, height = target["box"]
        self.desktop.input.click(left + width // 2, top + height // 2)

    def keys(self, *keys):
        self.desktop.input.press(*keys)

    def fill(self, label, text):
        def click_into():
            """A click misses if the window manager is still placing a new window."""
            self.click(self.field(label))
            return "focus" in self.field(label)["states"]

        until(click_into, f"{label} to have the focus")
        self.keys("Home", "shift+End", "BackSpace")
        self.desktop.input.type(text)
        until(lambda: self.field(label)["text"] == text, f"{label} to hold {text}")

    def choose(self, label, text, *keys):
        """Drop a list down, and reach `text` by these keys."""
        self.click(self.field(label))
        until(lambda: self.front()["dropped_down"], f"the list of {label}")
        self.keys(*keys, "Return")
        until(lambda: self.field(label)["text"] == text and not self.front()["dropped_down"], text)

    def photograph(self, path):
        """The front window, with its title bar."""
        self.front()
        tool = self.desktop.input.tool
        tool("xdotool", "mousemove", 0, 0)
        time.sleep(0.4)
        window = tool("xdotool", "getactivewindow").decode().strip()
        tool("import", "-frame", "-window", window, "-strip", "+dither", "-colors", 255, f"PNG8:{path}")

    def ends(self):
        """Wait for the end, which must be a quiet one: on a Mac, Excel shows stderr as an error."""
        errors = self.process.communicate(timeout=PATIENCE)[1]
        assert (errors, self.process.returncode) == ("", 0), errors
