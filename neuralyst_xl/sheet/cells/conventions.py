"""What settles text with two readings, such as `1.234` and `01/02/2024`: the file, the user, or training."""

from __future__ import annotations

import codecs
from collections.abc import Collection
from dataclasses import dataclass

from neuralyst_xl.errors import NeuralystError

# Those in which Excel for Windows saves a CSV.
CODE_PAGES = (
    *(f"windows-{number}" for number in (1252, 1250, 1251, 1253, 1254, 1255, 1256)),
    "cp874",
    "cp932",
)
CODE_PAGES += ("gb18030", "cp949", "big5hkscs")
_MARKS = {"point": ".", "comma": ","}
_DAY_FIRST = {"dmy": True, "mdy": False}


@dataclass(frozen=True)
class LocaleHints:
    """How numbers and dates are written: the decimal marks, and the day orders, that are in evidence."""

    marks: frozenset[str] = frozenset()
    day_first: frozenset[bool] = frozenset()

    def __or__(self, other: LocaleHints) -> LocaleHints:
        return LocaleHints(self.marks | other.marks, self.day_first | other.day_first)

    def otherwise(self, other: LocaleHints) -> LocaleHints:
        """With what these leave open taken from `other`."""
        return LocaleHints(self.marks or other.marks, self.day_first or other.day_first)

    @staticmethod
    def named(decimal: str, date_order: str) -> LocaleHints:
        return LocaleHints(
            frozenset(mark for name, mark in _MARKS.items() if name == decimal.lower()),
            frozenset(first for name, first in _DAY_FIRST.items() if name == date_order.lower()),
        )

    @property
    def decimal(self) -> str:
        return next((name for name, mark in _MARKS.items() if self.marks == {mark}), "")

    @property
    def date_order(self) -> str:
        return next((name for name, first in _DAY_FIRST.items() if self.day_first == {first}), "")


NO_LOCALE_HINTS = LocaleHints()


@dataclass(frozen=True)
class ColumnHints:
    """What is known of a column's locale from outside its own cells."""

    told: LocaleHints = NO_LOCALE_HINTS  # By an option or a setting.
    around: LocaleHints = NO_LOCALE_HINTS  # By the rest of its CSV file.
    trained: LocaleHints = NO_LOCALE_HINTS  # By the network that it is read for.


NO_HINTS = ColumnHints()


@dataclass(frozen=True)
class Origin:
    """How the CSV file that a sheet came from was read."""

    locale: LocaleHints
    encoding: str
    word: str  # One that shows whether the code page is right; none for Unicode.
    is_encoding_guessed: bool


@dataclass(frozen=True)
class Conventions:
    """How to read a file."""

    encoding: str | None = None
    told: LocaleHints = NO_LOCALE_HINTS
    trained: LocaleHints = NO_LOCALE_HINTS
    used: frozenset[str] | None = None  # The keys of the only headers whose text may become numbers.

    @staticmethod
    def of(
        encoding: str | None = None, decimal: str | None = None, date_order: str | None = None
    ) -> Conventions:
        """From the options as a user gives them."""
        _check_choice("decimal mark", decimal, _MARKS)
        _check_choice("date order", date_order, _DAY_FIRST)
        if encoding and encoding.lower() != "auto":
            try:
                "a".encode(encoding)
            except (LookupError, ValueError):
                cure = "Give a name such as utf-8, windows-1250 or shift-jis."
                raise NeuralystError(f'There is no encoding "{encoding}".', cure) from None
            encoding = codecs.lookup(encoding).name
        else:
            encoding = None
        return Conventions(encoding, LocaleHints.named(decimal or "", date_order or ""))


NO_CONVENTIONS = Conventions()


def _check_choice(what: str, given: str | None, choices: Collection[str]) -> None:
    if given and given.lower() not in (*choices, "auto"):
        raise NeuralystError(f'The {what} cannot be "{given}".', f"It must be {' or '.join(choices)}.")
