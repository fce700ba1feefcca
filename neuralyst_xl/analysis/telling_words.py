"""The words of a text column that say most about a target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from neuralyst_xl.analysis.data import ReportData
from neuralyst_xl.engine.encoding.columns import Column, ColumnEncoding
from neuralyst_xl.engine.encoding.words import WordScore, list_affixes, split_phrases
from neuralyst_xl.engine.splits import sample
from neuralyst_xl.wording import join_quoted, shorten

_WORDS_NAMED = 6
_SYMBOLS_NAMED = 4
_TEXTS_COUNTED = 20_000
_ENOUGH_ROWS = 50
_LEAST_SHARE = 0.3  # Of the strongest word's strength. Smaller ones are mostly noise.


@dataclass(frozen=True)
class TellingWords:
    """The strongest word first."""

    column: str
    symbol: str | None  # The symbol whose chance they raise or lower; None for a target of numbers.
    raising: list[str]
    lowering: list[str]

    def describe(self, target: str) -> list[str]:
        """Weights are fitted beyond the other columns, so a word may lower what its rows have much of."""
        what = shorten(target) if self.symbol is None else f'the chance of "{shorten(self.symbol)}"'
        effects = {"raise": self.raising, "lower": self.lowering}
        return [
            f"Words in {shorten(self.column)} that {verb} {what}, all else being equal: {join_quoted(words)}."
            for verb, words in effects.items()
            if words
        ]


def find_telling_words(
    report_data: ReportData, target: ColumnEncoding, columns: Collection[str]
) -> Iterator[TellingWords]:
    """From the word scores of `columns`, which should be those that clearly matter."""
    frame = report_data.frame
    texts = {column.name: column.values for column in frame.inputs}
    commonest = sorted(zip(target.shares, target.symbols, strict=False), reverse=True)[:_SYMBOLS_NAMED]
    symbols: dict[str, str | None] = {f"words for {target.name} = {each}": each for _, each in commonest}
    symbols[f"words for {target.name}"] = None
    for encoding in report_data.model.inputs:
        score = encoding.score
        if score and score.title in symbols and encoding.name in columns and not encoding.lag:
            strengths = _weigh_by_rows(score, sample(texts[encoding.name][frame.is_train], _TEXTS_COUNTED))
            raising, lowering = _pick_strongest(strengths, 1), _pick_strongest(strengths, -1)
            yield TellingWords(encoding.name, symbols[score.title], raising, lowering)


def _weigh_by_rows(score: WordScore, texts: Column) -> dict[str, float]:
    """Each word's weight with its affixes', and each pair's. Rare ones are mostly luck, so count less."""
    rows = Counter(term for text in texts.tolist() for terms in split_phrases(text) for term in terms)
    weights = dict(zip(score.words, score.weights, strict=True))

    def weigh(term: str) -> float:
        affixes = () if " " in term else list_affixes(term)
        return weights[term] + sum(weights.get(affix, 0.0) for affix in affixes)

    return {term: weigh(term) * min(rows[term] / _ENOUGH_ROWS, 1) ** 0.5 for term in weights if rows[term]}


def _pick_strongest(strengths: dict[str, float], sign: int) -> list[str]:
    least = _LEAST_SHARE * max(map(abs, strengths.values()), default=0)
    ranked = sorted(strengths, key=lambda word: -sign * strengths[word])
    return [word for word in ranked[:_WORDS_NAMED] if sign * strengths[word] > least]
