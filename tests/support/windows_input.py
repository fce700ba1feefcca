"""Keys and clicks through Windows' own input queue. Keys have the names that xdotool gives them."""

import win32api
import win32con

_KEYS = {
    "alt": win32con.VK_MENU,
    "shift": win32con.VK_SHIFT,
    "BackSpace": win32con.VK_BACK,
    "period": 0xBE,
    **{name: getattr(win32con, f"VK_{name.upper()}") for name in ("Escape", "F4", "Return", "Tab")},
}
# Without their flag, these would be the keys of the number pad.
_EXTENDED = {name: getattr(win32con, f"VK_{name.upper()}") for name in ("Down", "End", "Home", "Up")}


class WindowsInput:
    def click(self, x, y):
        win32api.SetCursorPos((x, y))
        for change in (win32con.MOUSEEVENTF_LEFTDOWN, win32con.MOUSEEVENTF_LEFTUP):
            win32api.mouse_event(change, 0, 0)

    def press(self, *keys):
        for key in keys:
            _press_together([code for name in key.split("+") for code in _key_codes(name)])

    def type(self, text):
        for letter in text:
            _press_together(_key_codes(letter))


def _key_codes(name):
    if len(name) > 1:
        return [(_KEYS | _EXTENDED)[name]]
    modifiers, code = divmod(win32api.VkKeyScan(name), 256)
    return [win32con.VK_SHIFT, code] if modifiers else [code]


def _press_together(codes):
    for direction, order in ((0, codes), (win32con.KEYEVENTF_KEYUP, codes[::-1])):
        for code in order:
            extended = win32con.KEYEVENTF_EXTENDEDKEY if code in _EXTENDED.values() else 0
            win32api.keybd_event(code, win32api.MapVirtualKey(code, 0), direction | extended)
