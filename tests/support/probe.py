"""Run Python code with a peephole: `python -m tests.support.probe PORT CODE ARGUMENTS...`.

Each byte that comes down the socket is answered with a line of JSON that says what is on the screen. The
probe only looks. Keys and clicks come from the system, as a person's do.
"""

import json
import select
import socket
import sys
import tkinter as tk
from tkinter import ttk

from neuralyst_xl.ui import screen


def _text(widget):
    if isinstance(widget, tk.Text):
        return widget.get("1.0", "end").strip()
    if isinstance(widget, ttk.Entry):
        return widget.get()
    return str(widget.cget("text")) if "text" in widget.keys() else ""  # noqa: SIM118


def _parts(widget):
    x, y = widget.winfo_rootx(), widget.winfo_rooty()
    part = {
        "kind": widget.winfo_class(),
        "text": _text(widget),
        "box": (x, y, widget.winfo_width(), widget.winfo_height()),
        "states": list(map(str, widget.state())) if isinstance(widget, ttk.Widget) else [],
    }
    if isinstance(widget, tk.Text):
        part["in_view"] = widget.yview()[1] - widget.yview()[0]
    if isinstance(widget, tk.Canvas):
        lines = [item for item in widget.find_withtag("curve") if widget.type(item) == "line"]
        part["curves"] = [widget.coords(line) for line in lines]
    yield part
    if isinstance(widget, ttk.Treeview):
        for item in filter(widget.bbox, widget.get_children()):
            left, top, width, height = widget.bbox(item)
            values = list(widget.set(item).values()) or [widget.item(item, "text")]
            box = (x + left, y + top, width, height)
            yield {"kind": "Row", "text": str(values[0]), "values": values, "box": box, "states": []}
    if isinstance(widget, ttk.Notebook):
        starts = {}
        for left in range(0, widget.winfo_width(), 10):
            if widget.tk.call(widget, "identify", "tab", left, 15) != "":
                starts.setdefault(widget.tab(f"@{left},15", "text"), left)
        for text, left in starts.items():
            yield {"kind": "Tab", "text": text, "box": (x + left, y + 10, 10, 10), "states": []}
    for child in widget.children.values():
        if child.winfo_viewable():
            yield from _parts(child)


def _windows(root):
    focus = str(root.tk.call("focus"))
    return [
        {
            "title": window.title(),
            "focused": f"{focus}.".startswith(f"{window}."),
            "dropped_down": "popdown" in focus,
            "parts": [*_parts(window)],
        }
        for window in root.children.values()
        if window.winfo_viewable()
    ]


def main():
    line = socket.create_connection(("127.0.0.1", int(sys.argv.pop(1))))
    root = screen.root()

    def listen(*details):
        if not line.recv(1):
            sys.exit()
        root.after_idle(answer)  # When the keys and clicks so far have been dealt with.

    def answer():
        root.update_idletasks()
        line.sendall(json.dumps(_windows(root)).encode() + b"\n")

    def poll():
        root.after(10, poll)
        if select.select([line], [], [], 0)[0]:
            listen()

    if sys.platform == "win32":  # There, Tk cannot watch a socket.
        poll()
    else:
        root.tk.createfilehandler(line, tk.READABLE, listen)
    exec(sys.argv.pop(1), {"__name__": "__main__"})


if __name__ == "__main__":
    main()
