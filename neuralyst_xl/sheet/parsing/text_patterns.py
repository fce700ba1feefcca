"""The shapes of numbers and dates typed as text.

A text's shape is the text with a 9 for every digit. A column of a million cells has few shapes, so each
is parsed once, and its digits are then read for all its cells together.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

LONGEST_SHAPE = 60  # No longer text is a number or a date.
_MOST_SHAPES = 2000

LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u2007\u2009\u202f\u3000\u2212\u2010\u2011\u2013\u2014\u2019\uffe5",
    "     -----'¥",
    "\0\u200b\u200e\u200f\ufeff",
)

_CURRENCY = (
    r"(?:[A-Z]{1,2}\$|[$€£¥₹₩₽₺₪฿₫₴₦₱]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
)
# Units that count even with no space before them. Single letters are left out: 4A and 2B are codes.
UNIT = (
    r"(?:°[CF]?|[kcmµμn]?m[²³]|[kcmµμn]m|[kmµμ]g|m[lL]|[km]?m/[sh]|k?Wh|[kM]W|[kMG]?Hz|[kMGh]Pa|[kMGT]B"
    r"|mph|rpm|ppm|psi|bar|lbs?|oz|ft|ms|min|sec|hrs?|yrs?|kN|m[AV]|dB)"
)
_NUMBER = re.compile(
    rf"""(?P<open>\()?\ ?(?P<sign>[-+])?\ ?(?:(?P<before>{_CURRENCY})\ *)?(?P<inner>[-+(])?
    (?P<digits>9(?:[9.,']|\ (?=999))*|[.,]9+)(?P<exponent>[eE][-+]?9{{1,3}})?(?P<trailing>-)?(?P<shut>\))?
    (?:\ ?(?P<percent>%)|\ ?(?P<after>{_CURRENCY})|(?P<unit>\ ?{UNIT}|\ [^\W\d_][^\s,;]{{0,11}}))?
    (?P<close>\))?""",
    re.VERBOSE,
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_WITH_MARK = {
    ".": re.compile(r"(?:9*|9{1,3}([, '])(?:999\1)*999|99?(?:,99)+,999)(?:\.9*)?"),  # Lakhs too.
    ",": re.compile(r"(?:9*|9{1,3}([. '])(?:999\1)*999)(?:,9*)?"),
}

_MONTHS = (
    "january januar janvier janv enero ene gennaio janeiro januari",
    "february februar février févr febrero febbraio fevereiro februari",
    "march märz mär mrz mars marzo março maart mrt",
    "april avril avr abril abr aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet juil julio luglio julho",
    "august août agosto ago augustus",
    "september sept septembre septiembre settembre setembro",
    "october oktober okt octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember dez décembre déc diciembre dic dicembre dezembro",
)
_MONTH_NUMBERS = {
    name: number for number, names in enumerate(_MONTHS, 1) for name in [names[:3], *names.split()]
}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?P<hour>9{1,3}):(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9+))?)? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?"
)
_DATES = (
    r"(?P<year>9999)(?P<gap>[-/.])(?P<month>99?)(?P=gap)(?P<day>99?)",
    r"(?P<year>9999)年(?P<month>99?)月(?P<day>99?)日",
    r"(?P<first>99?)(?P<gap>[-/])(?P<other>99?)(?P=gap)(?P<year>9999|99)",
    r"(?P<day>99?)\. ?(?P<month>99?)\. ?(?P<year>9999)",
    r"(?P<day>99)\.(?P<month>99)\.(?P<year>99)",
    rf"{_DAY}[- /]?{_NAME},?[- /]?(?P<year>9999|99)",
    rf"{_NAME}[- /]{_DAY},?[- /](?P<year>9999|99)",
    rf"(?P<year>9999)[- /]{_NAME}(?:[- /](?P<day>99?))?",
    rf"{_NAME}(?:[- /](?=9999)|-)(?P<year>9999|99)",
    r"(?P<year>9999)-(?P<month>99)",
    r"(?P<month>99?)/(?P<year>9999)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in [*(rf"{_WEEKDAY}{date}(?:(?:t|,? +){_TIME})?" for date in _DATES), _TIME]
]


@dataclass(frozen=True)
class NumberShape:
    shape: str
    digits: slice  # With their separators.
    exponent: slice
    marks: str  # The decimal marks under which it is a number: ".", "," or both.
    is_negative: bool
    is_percent: bool
    currency: str
    unit: str

    @property
    def is_whole(self) -> bool:
        """Whether it has neither point nor comma, and so reads the same under both marks."""
        return not {".", ","} & set(self.shape[self.digits])

    def decimals(self, mark: str) -> int:
        return len(self.shape[self.digits].partition(mark)[2])


@dataclass(frozen=True)
class DateShape:
    # Which of its digits each has. `first` and `other` are a day and a month, in an order yet to be settled.
    fields: Mapping[str, slice]
    month: int  # Where it is named; else 0.
    half: str  # "a" or "p" on a 12-hour clock.
    zone_sign: int


def normalise_texts(texts: Sequence[str]) -> list[str]:
    """The texts, trimmed, with ASCII for look-alike digits, spaces and dashes."""
    if all(map(str.isascii, texts)):
        return list(map(str.strip, texts))
    return [text.strip() if text.isascii() else text.translate(LOOK_ALIKES).strip() for text in texts]


def parse_shapes(counts: Mapping[str, int]) -> dict[str, NumberShape | DateShape]:
    """The shapes that are numbers or dates. Ids have endless shapes, so only the commonest are tried."""
    tried = sorted((shape for shape in counts if "9" in shape), key=len)
    tried.sort(key=counts.__getitem__, reverse=True)
    return {shape: parsed for shape in tried[:_MOST_SHAPES] if (parsed := _parse_shape(shape))}


def is_currency(text: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, text.translate(LOOK_ALIKES)))


def is_accounting_zero(shape: str) -> bool:
    return "-" in shape and bool(_ACCOUNTING_ZERO.fullmatch(shape))


@lru_cache(maxsize=_MOST_SHAPES)
def _parse_shape(shape: str) -> NumberShape | DateShape | None:
    number = _number_shape(shape)
    if number and not number.unit:
        return number
    return _date_shape(shape) or number


def _number_shape(shape: str) -> NumberShape | None:
    found = _NUMBER.fullmatch(shape)
    if not found:
        return None
    signs = "".join(found[part] or "" for part in ("open", "sign", "inner", "trailing", "shut", "close"))
    marks = "".join(mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(found["digits"]))
    if not marks or signs not in ("", "+", "-", "()") or (found["before"] and found["after"]):
        return None
    return NumberShape(
        shape,
        slice(*found.span("digits")),
        slice(*found.span("exponent")),
        marks,
        is_negative=signs in ("-", "()"),
        is_percent=bool(found["percent"]),
        currency=found["before"] or found["after"] or "",
        unit=(found["unit"] or "").strip(),
    )


def _date_shape(shape: str) -> DateShape | None:
    found = next(filter(None, (pattern.fullmatch(shape) for pattern in _MOMENTS)), None)
    if not found:
        return None
    parts = {name: text for name, text in found.groupdict().items() if text}
    month = _MONTH_NUMBERS.get(parts.get("name", "").lower(), 0)
    if "name" in parts and not month:
        return None
    fields = {
        name: slice(*(shape.count("9", 0, end) for end in found.span(name)))
        for name, text in parts.items()
        if text[0] == "9"
    }
    return DateShape(fields, month, parts.get("half", "")[:1].lower(), -1 if parts.get("side") == "-" else 1)
