"""The model of Excel as a COM server: `python -m tests.support.excel.com_server TYPE_LIBRARY`.

It has Excel's three nested windows, and hands its objects out through the innermost, as Excel does. It prints
the handle of the outermost, and ends when its standard input is closed.
"""

import ctypes
import os
import sys
import threading
import traceback
from pathlib import Path

import pythoncom
import win32con
import win32gui
import winerror
from win32com.server.exception import COMException
from win32com.server.util import NewEnum

from tests.support.excel import type_library
from tests.support.excel.com import ComError, Served
from tests.support.excel.drawings import Recorded, add_recorded
from tests.support.excel.model import ModelExcel

CONTROL = 100_000  # The member by which a test calls a method of `Server`.
_GET_OBJECT, _NATIVE_OBJECT_MODEL = 0x3D, -16


class Server:
    def __init__(self, library):
        self.library = pythoncom.LoadTypeLib(library)
        self.window = _make_windows(self._hand_out)
        self.restart()

    def restart(self):
        self.excel, self.faults, self.refusals, self.locales = ModelExcel(), [], {}, {}

    def open(self, path):
        self.excel.open(Path(path))

    def save(self, path):
        self.excel.save(Path(path))
        add_recorded(path, self.excel.charts, self.excel.pages)

    def refuse(self, member, code, times):
        """Answer the next writes to `member` with this code."""
        self.refusals[member] = [code] * times

    def count_refusals_left(self):
        return sum(map(len, self.refusals.values()))

    def list_locales(self, member):
        return sorted(self.locales[member])

    def list_faults(self):
        """What went wrong in the model itself, which the product might take for Excel's refusal."""
        return "\n".join(self.faults)

    def _hand_out(self, window, message, flags, wanted):
        if ctypes.c_int32(wanted).value != _NATIVE_OBJECT_MODEL:
            return 0
        served = self.send(Recorded("Window", Application=self.excel.application))
        pointer, interface = ctypes.c_void_p(), ctypes.create_string_buffer(bytes(pythoncom.IID_IDispatch))
        unwrap = ctypes.PyDLL(pythoncom.__file__).PyCom_InterfaceFromPyObject
        unwrap(ctypes.py_object(served), interface, ctypes.byref(pointer), False)
        return ctypes.windll.oleacc.LresultFromObject(interface, ctypes.c_size_t(flags), pointer)

    def send(self, value):
        if isinstance(value, Served):
            return pythoncom.WrapObject(
                _Object(value, self), pythoncom.IID_IDispatch, pythoncom.IID_IDispatch
            )
        if isinstance(value, tuple):
            return [*map(self.send, value)]  # pywin32 would take a tuple for several results.
        # Excel sends an error as a VT_ERROR, which a pywin32 server cannot make. A pywin32 client turns that
        # and a VT_I4 into the same int (PyCom_PyObjectFromVariant), so the error's number stands in for it.
        return value


class _Object:
    """pywin32 calls these methods for those of IDispatch."""

    def __init__(self, served, server):
        self.served, self.server = served, server
        self.kind = served.kind if hasattr(served, "kind") else served.inner.vba_type_name

    def _QueryInterface_(self, interface):
        return 0

    def _GetTypeInfoCount_(self):
        return 1

    def _GetTypeInfo_(self, index, locale):
        return 0, self.server.library.GetTypeInfoOfGuid(type_library.guid(self.kind))

    def _GetIDsOfNames_(self, names, locale):
        if names[0] not in type_library.MEMBERS[self.kind]:
            raise COMException(scode=winerror.DISP_E_UNKNOWNNAME)
        return (type_library.IDS[names[0]],)

    def _Invoke_(self, number, locale, how, arguments):
        try:
            if number == CONTROL:
                return winerror.S_OK, -1, getattr(self.server, arguments[0])(*arguments[1:])
            if number == pythoncom.DISPID_NEWENUM:
                items = [self.served.get("Item", [place + 1]) for place in range(self.served.get("Count"))]
                return winerror.S_OK, -1, NewEnum([self.server.send(item) for item in items])
            name, given = type_library.NAMES[number], [*map(_received, arguments)]
            self.server.locales.setdefault(name, set()).add(locale)
            if name == "HasAxis":  # The recorded charts have every axis.
                return winerror.S_OK, -1, True
            if how & pythoncom.DISPATCH_PROPERTYPUT:
                return self._put(name, *given), -1, None
            return winerror.S_OK, -1, self.server.send(self._get(name, given))
        except ComError as error:
            raise COMException(error.excepinfo[2], error.excepinfo[5], "Microsoft Excel") from None
        except COMException:
            raise
        except Exception:
            self.server.faults.append(traceback.format_exc())
            raise COMException(self.server.faults[-1], winerror.E_UNEXPECTED) from None

    def _put(self, name, value):
        if not self.server.refusals.get(name):
            self.served.put(name, value)
            return winerror.S_OK
        code = self.server.refusals[name].pop()
        if winerror.HRESULT_FACILITY(code) == winerror.FACILITY_CONTROL:  # Excel's own, and not COM's.
            raise COMException(scode=code)
        return code

    def _get(self, name, given):
        """The arguments up to the first that was left out go by position, and the rest by name."""
        if name == "Hwnd":
            return self.server.window
        left_out = [value == winerror.DISP_E_PARAMNOTFOUND or value is None for value in given]
        first = [*left_out, True].index(True) if name != "ChartWizard" else 0
        names = type_library.parameters(self.kind, name) or ()
        named = {names[place]: given[place] for place in range(first, len(given)) if not left_out[place]}
        return self.served.get(name, given[:first], named)


def _received(value):
    if isinstance(value, pythoncom.TypeIIDs[pythoncom.IID_IDispatch]):
        return pythoncom.UnwrapObject(value).served
    return value


def _make_windows(hand_out):
    windows = [0]
    for name in ("XLMAIN", "XLDESK", "EXCEL7"):
        kind = win32gui.WNDCLASS()
        kind.lpszClassName = name
        kind.lpfnWndProc = {_GET_OBJECT: hand_out} if name == "EXCEL7" else {}
        style = win32con.WS_CHILD if windows[-1] else win32con.WS_OVERLAPPED
        atom = win32gui.RegisterClass(kind)
        windows.append(win32gui.CreateWindow(atom, "Model", style, 0, 0, 9, 9, windows[-1], 0, 0, None))
    return windows[1]


def _end_with_input():
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    print(Server(sys.argv[1]).window, flush=True)
    threading.Thread(target=_end_with_input, daemon=True).start()
    pythoncom.PumpMessages()
