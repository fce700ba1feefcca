"""How formulas score a text's words, and the same steps in Python, which give them their stored values.

The text is put in lower case, with a bar for each separator, so that a word is there if |word| is found,
and a prefix if |pre is. FIND knows no wildcards.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from neuralyst_xl.engine.encoding.columns import ColumnEncoding
from neuralyst_xl.engine.encoding.words import SEPARATORS, WordScore, delimit
from neuralyst_xl.export.letters import list_other_cases
from neuralyst_xl.sheet.cells.grid import Value
from neuralyst_xl.sheet.parsing.keys import symbol_text
from neuralyst_xl.views.calculator.reading import GAP, NOT_A_NUMBER, TIDIED_SPACES, build_substitutions

_BAR = "|"
_MOST_NESTED = 60  # Excel nests functions 64 deep.
# A full cell has no room for a bar at each end, so a long text is searched as two overlapping parts.
_START_LENGTH, _END_LENGTH = 32_000, 1_000


def mark_word(term: str) -> str:
    return delimit(term).replace(" ", _BAR)


@dataclass(frozen=True)
class WordList:
    """The ranges of a score's marked words, and of their weights."""

    words: str
    weights: str


class WordSteps:
    """The cells between a tidied text and its scores. The last two are the parts that are searched."""

    def __init__(self, scores: Sequence[WordScore]) -> None:
        letters = sorted({letter for score in scores for word in score.words for letter in word})
        pairs = [(mark, _BAR) for mark in SEPARATORS if mark not in TIDIED_SPACES + _BAR]
        # LOWER is trusted only with A to Z, and not with I, which it leaves dotless in Turkish.
        pairs += [
            (other, letter)
            for letter in letters
            for other in list_other_cases(letter)
            if other == "I" or not other.isascii()
        ]
        self._steps = [pairs[start : start + _MOST_NESTED] for start in range(0, len(pairs), _MOST_NESTED)]
        self.titles = [*(f"Split, step {n + 1}" for n in range(len(self._steps))), "Start", "End, if long"]

    def build_formulas(self, tidied: str, cells: Sequence[str]) -> list[str]:
        """For `cells`, one for each title."""
        sources, split = [tidied, *cells], cells[-3]
        is_long = f"LEN({split})>{_START_LENGTH}"
        return [
            *(
                build_substitutions(source, pairs)
                for source, pairs in zip(sources, self._steps, strict=False)
            ),
            f'"{_BAR}"&LOWER(IF({is_long},LEFT({split},{_START_LENGTH}),{split}&"{_BAR}"))',
            f'IF({is_long},LOWER(RIGHT({split},{_END_LENGTH}))&"{_BAR}","")',
        ]

    def compute_values(self, tidied: Sequence[Value]) -> list[Sequence[Value]]:
        """For each title, what its formula gives for each text."""
        tables = [str.maketrans(dict(pairs)) for pairs in self._steps]

        def compute(value: Value) -> list[Value]:
            if not isinstance(value, str | float):
                return [value] * len(self.titles)
            text, split = value if isinstance(value, str) else symbol_text(value), []
            for table in tables:
                split.append(text := text.translate(table))
            if len(text) <= _START_LENGTH:
                return [*split, _BAR + text.lower() + _BAR, ""]
            return [*split, _BAR + text[:_START_LENGTH].lower(), text[-_END_LENGTH:].lower() + _BAR]

        return list(zip(*map(compute, tidied), strict=True))


def find_length_cell(encoding: ColumnEncoding, reads: Iterable[tuple[ColumnEncoding, str]]) -> str | None:
    """Among inputs and their cells: another score of this text and these terms, whose weights are all 1."""
    own = encoding.score
    for other, cell in reads:
        score = other.score
        if own and score and other.label == encoding.label and set(score.weights) == {1.0}:
            return cell if score != own and score.words == own.words else None
    return None


def build_score_formula(tidied: str, steps: Sequence[str], listed: WordList, length: str | None) -> str:
    """`steps` are the cells of the text's WordSteps.

    `length` holds the square root of the number of terms that are found, which spares a second search.
    """
    start, end = (f"ISNUMBER(FIND({listed.words},{part}))" for part in steps[-2:])

    def score(present: str) -> str:
        root = length or f"SQRT(SUMPRODUCT(--{present}))"
        return f"SUMPRODUCT({present}*{listed.weights})/MAX(1,{root})"

    found = f'IF({steps[-1]}="",{score(start)},{score(f"({start}+{end}>0)")})'
    return f'IFERROR(IF({tidied}="","{GAP}",{found}),"{NOT_A_NUMBER}")'
