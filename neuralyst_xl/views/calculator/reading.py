"""How formulas read an input cell, and the same rule in Python, which gives them their stored values.

A cell is first tidied, to a number or to text, in lower case unless case tells its symbols apart. It is
then read, to a number, a symbol's place, a text's score, or one of the words below.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from neuralyst_xl.engine.encoding.columns import BLANK, UNSEEN, ColumnEncoding
from neuralyst_xl.engine.encoding.letter_case import differ_by_case
from neuralyst_xl.engine.serials import DAYS_TO_1904
from neuralyst_xl.export.letters import list_look_alikes
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.parsing.keys import symbol_key, symbol_numbers, symbol_text
from neuralyst_xl.sheet.parsing.parse import GAP_WORDS

GAP = "blank"
NOT_A_NUMBER = "not a number"
UNSEEN_SYMBOL = "unseen symbol"
TOO_EARLY = "too early"  # A lag that reaches above the table's first row.

Read = float | str

BLANK_WORDS = tuple(sorted(GAP_WORDS))
# Tidying makes plain spaces of these. To LibreOffice, a tab in a cell of several lines is character 1.
TIDIED_SPACES = "\u00a0\t\n\r\x01"
_SERIAL_OF_2000 = 36_526
_FOLDED_BEYOND_LOWER = "ßẞςΣ"  # So that Straße is STRASSE, as it is to Run/Predict.
_PLAIN_NUMBER = re.compile(r"([-+] ?)?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")


@dataclass(frozen=True)
class SymbolList:
    """The ranges that list a column's symbols: as they are shown, as they are matched, and from 0."""

    shown: str
    keys: str
    indexes: str


def build_substitutions(text: str, pairs: Sequence[tuple[str, str]]) -> str:
    """A formula that puts each pair's second text for its first."""
    for pair in pairs:
        old, new = (f"CHAR({ord(c)})" if c < " " else '"' + c.replace('"', '""') + '"' for c in pair)
        text = f"SUBSTITUTE({text},{old},{new})"
    return text


def _list_replacements(encoding: ColumnEncoding | None) -> list[tuple[str, str]]:
    """Odd spaces; and the apostrophes, dashes and letters that Run/Predict reads as a symbol's own."""
    spelled = "".join(encoding.symbols).casefold() if encoding else ""
    letters = "" if _keeps_case(encoding) else _FOLDED_BEYOND_LOWER
    return [
        *((space, " ") for space in TIDIED_SPACES),
        *((other, mark) for mark in "'-" if mark in spelled for other in list_look_alikes(mark)),
        *((letter, letter.casefold()) for letter in letters if letter.casefold() in spelled),
    ]


def list_symbol_keys(encoding: ColumnEncoding) -> list[float | str]:
    """What a tidied cell is compared with, but for letter case."""
    replacements = str.maketrans(dict(_list_replacements(encoding)))
    return [symbol_key(symbol.translate(replacements)) for symbol in encoding.symbols]


def _keeps_case(encoding: ColumnEncoding | None) -> bool:
    """A text's case is folded later, with its words."""
    return encoding is not None and (bool(encoding.score) or differ_by_case(encoding.symbols))


def build_tidy_formula(cell: str, encoding: ColumnEncoding | None = None) -> str:
    text = build_substitutions(cell, _list_replacements(encoding))
    if _keeps_case(encoding):
        return f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),IF(ISNUMBER({cell}),{cell},TRIM({text})))'
    return f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),IF(ISNUMBER({cell}),{cell},LOWER(TRIM({text}))))'


def build_date_formula(cell: str, otherwise: str, from_1904: bool) -> str:
    """A date in this workbook's system, even once the sheet is copied to a workbook that has the other."""
    new_year = _SERIAL_OF_2000 - (DAYS_TO_1904 if from_1904 else 0)
    return f"IF(AND(ISNUMBER({cell}),NOT(ISLOGICAL({cell}))),{cell}+({new_year}-DATE(2000,1,1)),{otherwise})"


def tidy(values: Sequence[Value], encoding: ColumnEncoding | None = None) -> list[Value]:
    """What `build_tidy_formula` gives for each value."""
    in_case = str if _keeps_case(encoding) else str.lower
    replacements = str.maketrans(dict(_list_replacements(encoding)))

    def tidied(value: Value) -> Value:
        if isinstance(value, bool):
            return in_case(str(value).upper())
        if isinstance(value, str):
            return in_case(re.sub(" +", " ", value.translate(replacements)).strip(" "))
        return "" if value is None else value

    return list(map(tidied, values))


def build_read_formula(
    encoding: ColumnEncoding, tidied: str, blank_words: str, symbols: SymbolList | None
) -> str:
    """EXACT and = compare, where MATCH and COUNTIF would take * ? and ~ in a text for wildcards."""
    is_empty = f'{tidied}=""'
    is_missing = f"OR({is_empty},SUMPRODUCT(--EXACT({blank_words},{tidied}))>0)"
    if not symbols:
        number = _build_number_formula(tidied)
        if _takes_truth(encoding):
            number = f'IF({tidied}="true",1,IF({tidied}="false",0,{number}))'
        return f'IFERROR(IF(ISNUMBER({tidied}),{tidied},IF({is_missing},"{GAP}",{number})),"{NOT_A_NUMBER}")'

    def rank(matches: str) -> str:
        return f"SUMPRODUCT({matches}*({symbols.indexes}+1))"

    if symbol_numbers(encoding):
        is_empty, by_text = is_missing, rank(f"({symbols.keys}={_build_number_formula(tidied)})")
    elif differ_by_case(encoding.symbols):
        by_text = rank(f"EXACT({symbols.keys},{tidied})")
    else:
        by_text = rank(f"EXACT(LOWER({symbols.keys}),{tidied})")
    found = f"IF(ISNUMBER({tidied}),{rank(f'({symbols.keys}={tidied})')},{by_text})"
    index = f"MATCH({found}-1,{symbols.indexes},0)-1"
    if encoding.another is not None:
        index = f"IFERROR({index},{encoding.another})"
    return f'IFERROR(IF(OR({is_empty},{tidied}="{BLANK}"),"{GAP}",{index}),"{UNSEEN_SYMBOL}")'


def _build_number_formula(text: str) -> str:
    """A plain number in any locale, or an error. VALUE alone would make a date of 1-2, but not of 1-2e0."""
    mark = "MID(1/2,2,1)"
    local = f'SUBSTITUTE(SUBSTITUTE({text},",","."),".",{mark})'
    digits = f'VALUE(LEFT({local},FIND("e",{text}&"e")-1)&"e0")'
    return f'IF(LEFT(RIGHT("    "&{text},4))=",",NA(),VALUE({local})+0*{digits})'


def _parse_number(text: str) -> float | None:
    if not _PLAIN_NUMBER.fullmatch(text) or text[-4:-3] == ",":  # 1,234 is two numbers to two readers.
        return None
    number = float(text.replace(",", ".").replace(" ", ""))
    return number if math.isfinite(number) else None


def _takes_truth(encoding: ColumnEncoding) -> bool:
    return (encoding.low, encoding.high) == (0, 1)


def read_tidied(encoding: ColumnEncoding, values: Sequence[Value]) -> list[Read]:
    """What an input's formula reads each tidied value as."""
    if not encoding.score:
        return list(map(_make_reader(encoding), values))
    scores = encoding.score.compute([each if isinstance(each, str) else symbol_text(each) for each in values])
    return [
        NOT_A_NUMBER if not isinstance(value, str | float) else GAP if math.isnan(score) else score
        for value, score in zip(values, scores.tolist(), strict=True)
    ]


def _make_reader(encoding: ColumnEncoding) -> Callable[[Value], Read]:
    keys = tidy(list_symbol_keys(encoding), encoding)
    unlisted: Read = UNSEEN_SYMBOL if encoding.another is None else float(encoding.another)
    indexes = {_normalise_key(key): float(index) for index, key in enumerate(keys)}
    is_numeric = not encoding.is_symbol or bool(symbol_numbers(encoding))
    words: dict[str, Read] = dict.fromkeys(["", *(BLANK_WORDS if is_numeric else ())], GAP)
    if encoding.is_symbol:
        words[BLANK] = GAP
    elif _takes_truth(encoding):
        words |= {"true": 1.0, "false": 0.0}

    def read(value: Value) -> Read:
        if isinstance(value, str) and value in words:
            return words[value]
        if not isinstance(value, float | str):
            return UNSEEN_SYMBOL if encoding.is_symbol else NOT_A_NUMBER
        if isinstance(value, str) and is_numeric:
            value = _parse_number(value)
        if not encoding.is_symbol:
            return value if isinstance(value, float) else NOT_A_NUMBER
        return indexes.get(_normalise_key(value), unlisted)

    return read


def _normalise_key(key: Value) -> Value:
    return f"{key + 0.0:.15g}" if isinstance(key, float) else key


def encode_reads(reads: Sequence[Read]) -> list[float]:
    """As the engine takes them: NaN for a gap, and UNSEEN for whatever cannot be read."""
    return [read if isinstance(read, float) else math.nan if read == GAP else UNSEEN for read in reads]
