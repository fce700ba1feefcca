"""The colours and styles of the cells that we write."""

from __future__ import annotations

import math

from neuralyst_xl.sheet.cells.changes import Style

NAVY = "1F3864"
BLUE = "2F6DB5"
ORANGE = "D9772B"
GREEN = "2E7D4F"
RED = "B3261E"
GREY = "6B7280"
PALE_BLUE = "E4ECF7"
PALE_GREY = "F3F4F6"
PALE_YELLOW = "FFF9E5"
# A verdict's ink and fill.
GOOD, MIXED, BAD = (GREEN, "E6F3EA"), ("8A5A00", PALE_YELLOW), (RED, "FBE9E7")
RIGHT_FILL, WRONG_FILL = "DCEFE2", "FBE3E0"
SHADES = ("7FA9DB", "A5C3E7", "CFDFF3", "F3F0E6", "FBDDBF", "F5BC87", "EC9A52")  # From low to high.
FEWER_SHADES = ("93B7E2", "CFDFF3", "F3F0E6", "FBDDBF", "F0AA6B")
STATE_FILLS = READY_FILL, PRIMED_FILL, FIRING_FILL, TIRED_FILL = "FFFFFF", "FFE699", "E4572E", "9DC3E6"
# Every fill that we paint. Any other on one of our sheets is the user's, and keeps that sheet.
FILLS = frozenset((NAVY, PALE_BLUE, PALE_GREY, PALE_YELLOW, GOOD[1], BAD[1], RIGHT_FILL, WRONG_FILL)).union(
    SHADES, FEWER_SHADES, STATE_FILLS
)

TITLE = Style(bold=True, size=15, colour=NAVY)
BAND = Style(bold=True, colour="FFFFFF", fill=NAVY)
HEADER = Style(bold=True, colour=NAVY, fill=PALE_BLUE, rule_below=True)
HEADER_RIGHT = Style(bold=True, colour=NAVY, fill=PALE_BLUE, rule_below=True, align="right")
COLUMN_HEADER = Style(bold=True, colour="FFFFFF", fill=NAVY, align="center")
LABEL = Style(bold=True)
HELP = Style(italic=True, colour=GREY)
BODY = Style(size=10)
NOTE = Style(italic=True, colour=GREY, size=9)
WARNING = Style(bold=True, colour=RED)
HIDDEN = Style(number_format=";;;")
TYPE_HERE = Style(fill=PALE_YELLOW, align="left")


PLAIN_FORMATS = ("General", "@", "0", "#,##0")  # These would hide a prediction's decimals.
DAY_FORMAT, MOMENT_FORMAT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm"


def number_format_for(span: float) -> str:
    """About four significant digits, for values that spread over `span`."""
    decimals = 3 - math.floor(math.log10(span)) if span > 0 else 3
    if not -9 <= decimals <= 8:
        return "0.000E+00"
    return "#,##0" + ("." + "0" * decimals if decimals > 0 else "")
