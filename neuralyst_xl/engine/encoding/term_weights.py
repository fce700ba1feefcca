"""The weights of a text's terms: ridge regressions on the targets, and latent semantic analysis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.encoding.words import WILDCARD, WordMatrix
from neuralyst_xl.engine.jit import cached_njit
from neuralyst_xl.engine.splits import Fold, sample

_Singles = NDArray[Any]  # In 32 bits, which halves the time.

_MOST_ROWS, _MOST_ENTRIES = 50_000, 3_000_000
_PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0)
_CHANCE = 2.0  # A squared z-score up to this earns a term no lighter penalty.
_MOST_STEPS, _TOLERANCE = 30, 1e-4
_AFFIX_SCALE = 0.7  # A word has many affixes, which together would outweigh it.
_MOST_TOPICS, _ROWS_FOR_A_TOPIC, _TERMS_FOR_A_TOPIC = 8, 25, 10
_SPARE_TOPICS, _POWER_ITERATIONS = 8, 2


@cached_njit("(intp[::1], intp[::1], float32[::1], float32[:, ::1], intp)", nogil=True, fastmath=True)
def _multiply(rows: Indexes, columns: Indexes, values: _Singles, dense: _Singles, height: int) -> _Singles:
    """A sparse matrix, given by its entries, times a dense one."""
    product = np.zeros((height, dense.shape[1]), np.float32)
    for entry in range(len(values)):
        row, column, value = rows[entry], columns[entry], values[entry]
        for at in range(dense.shape[1]):
            product[row, at] += value * dense[column, at]
    return product


class TfIdf:
    """The first `count` texts, or a sample of them, as a sparse matrix with rare terms scaled up."""

    def __init__(self, words: WordMatrix, terms: Sequence[str], count: int) -> None:
        usual = len(words.places) // len(words.scales) + 1
        self._rows = sample(np.arange(count), min(_MOST_ROWS, _MOST_ENTRIES // usual))
        self._texts, self._terms, values = words.list_entries(self._rows)
        frequencies = np.bincount(self._terms, minlength=len(terms))
        self.is_constant = bool(np.isin(frequencies, (0, len(self._rows))).all())
        frequencies = frequencies.clip(1)
        is_affix = np.array([WILDCARD in term for term in terms])
        scales = (np.log(len(self._rows) / frequencies) + 1) * np.where(is_affix, _AFFIX_SCALE, 1)
        self._scales = scales / np.sqrt(np.average(scales**2, weights=frequencies))
        self._values = (values * self._scales[self._terms]).astype(np.float32)
        self._squares = np.bincount(self._terms, self._values**2, len(terms)).astype(np.float32)

    def _sum_by_text(self, by_term: _Singles) -> _Singles:
        return _multiply(
            self._texts, self._terms, self._values, np.ascontiguousarray(by_term), len(self._rows)
        )

    def _sum_by_term(self, by_text: _Singles) -> _Singles:
        return _multiply(
            self._terms, self._texts, self._values, np.ascontiguousarray(by_text), len(self._scales)
        )

    def fit_ridge(self, y: _Singles, folds: Sequence[Fold]) -> Floats:
        """Weights by (fold, term, output), for `y` by (row, fold, output). Two folds choose the penalty."""
        y = y[self._rows].astype(np.float32)
        trains = np.column_stack([np.isin(self._rows, fold.train) for fold in folds]).astype(np.float32)
        held_out = np.column_stack([np.isin(self._rows, fold.held_out) for fold in folds]).astype(np.float32)
        penalties = np.array(_PENALTIES, np.float32)
        shape = (len(y), len(penalties), min(2, len(folds)), min(2, y.shape[2]))
        tried_y, tried_trains, tried_held_out = (
            np.broadcast_to(each, shape).reshape(len(y), -1)
            for each in (y[:, None, :2, :2], trains[:, None, :2, None], held_out[:, None, :2, None])
        )
        tried = self._solve(tried_y, tried_trains, np.repeat(penalties, shape[2] * shape[3]))
        errors = _centre(self._sum_by_text(tried) - tried_y, tried_held_out)
        best = penalties[np.square(errors).reshape(*shape[:2], -1).sum(axis=(0, 2)).argmin()]
        weights = self._solve(y.reshape(len(y), -1), np.repeat(trains, y.shape[2], axis=1), best)
        return weights.reshape(len(weights), len(folds), -1).transpose(1, 0, 2) * self._scales[:, None]

    def _solve(self, y: _Singles, trains: _Singles, penalties: _Singles) -> _Singles:
        """Many adaptive ridge regressions at once, each on its own rows, by conjugate gradients.

        A term that follows the target by itself is penalised less, so that a few telling words are not
        drowned by many idle ones.
        """
        y = _centre(y, trains)
        residual = self._sum_by_term(y)
        chance = self._squares[:, None] * (np.square(y).sum(axis=0) / len(y)) + 1e-12
        freedom = np.maximum(np.square(residual) / chance / _CHANCE, 1)
        freedom /= (self._squares @ freedom) / self._squares.sum()
        scales = np.sqrt(freedom)
        residual *= scales
        weights, direction = np.zeros_like(residual), residual.copy()
        size = first_size = np.square(residual).sum(axis=0)
        for _ in range(_MOST_STEPS):
            if (size <= _TOLERANCE * first_size).all():
                break
            fitted = _centre(self._sum_by_text(scales * direction), trains)
            moved = scales * self._sum_by_term(fitted) + penalties * direction
            step = size / ((direction * moved).sum(axis=0) + 1e-20)
            weights += step * direction
            residual -= step * moved
            before, size = size, np.square(residual).sum(axis=0)
            direction = residual + size / (before + 1e-20) * direction
        return weights * scales

    def find_topics(self, random: np.random.Generator) -> Floats:
        """The principal components by randomised SVD, as weights by (term, topic)."""
        rows, terms = len(self._rows), len(self._scales)
        count = min(_MOST_TOPICS, rows // _ROWS_FOR_A_TOPIC, terms // _TERMS_FOR_A_TOPIC)
        directions = random.standard_normal((terms, count + _SPARE_TOPICS), np.float32)
        for _ in range(_POWER_ITERATIONS + 1):
            scores = self._sum_by_text(directions)
            scores -= scores.mean(axis=0)
            basis = np.linalg.qr(scores)[0]
            directions = self._sum_by_term(basis - basis.mean(axis=0))
        topics, sizes, _ = np.linalg.svd(directions, full_matrices=False)
        return topics[:, :count][:, sizes[:count] > 1e-3 * sizes[0]] * self._scales[:, None]


def _centre(values: _Singles, among: _Singles) -> _Singles:
    """Each column less its weighted mean, times its rows' weights, which are 1 or 0."""
    return (values - np.einsum("ij,ij->j", values, among) / np.einsum("ij->j", among).clip(1)) * among
