"""Ridge regressions that give each symbol its effect on the targets, fold by fold."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Floats, Indexes

_BACKFITS = 6


class Controls:
    """A ridge regression on the other inputs, so that an effect is what those leave unexplained."""

    def __init__(self, coded: Floats, train: Indexes) -> None:
        self._coded, self.train, self._means = coded, train, coded[train].mean(axis=0)
        centred, penalty = coded[train] - self._means, 1.0 + coded.shape[1] / 4
        self._inverse = np.linalg.inv(centred.T @ centred + penalty * np.eye(coded.shape[1]))

    def remove(self, y: Floats) -> Floats:
        """Every row's residual, from a fit to the training rows."""
        y, train_y = y - y[self.train].mean(axis=0), np.zeros_like(y)
        train_y[self.train] = y[self.train]
        slopes = self._inverse @ (self._coded.T @ train_y)
        return y - self._coded @ slopes + self._means @ slopes


def fit_symbol_effects(
    codes: Sequence[Indexes], sizes: Sequence[int], controls: Controls, y: Floats
) -> list[Floats]:
    """Random effects by backfitting: for each column, a row for each symbol. A size's own code has none."""
    effects = [np.zeros((size + 1, y.shape[1])) for size in sizes]
    explained = np.zeros_like(y)
    for _ in range(_BACKFITS):
        residuals = controls.remove(y - explained)
        for column, effect in zip(codes, effects, strict=True):
            before = effect[column]
            effect[:-1] = _shrink_means(
                column[controls.train], len(effect) - 1, (residuals + before)[controls.train]
            )
            change = effect[column] - before
            residuals -= change
            explained += change
    return [effect[:-1] for effect in effects]


def _shrink_means(codes: Indexes, size: int, y: Floats) -> Floats:
    """Empirical Bayes: the less the symbols differ beyond chance, the more each mean shrinks to 0."""
    codes, y = codes[codes < size], y[codes < size]
    if not len(y):
        return np.zeros((size, y.shape[1]))
    counts = np.bincount(codes, minlength=size)[:, None]
    sums = np.column_stack([np.bincount(codes, column, size) for column in y.T])
    total, between = np.square(y).sum(axis=0), (sums**2 / counts.clip(1)).sum(axis=0)
    seen = np.count_nonzero(counts)
    noise = (total - between + total / len(y)) / (len(y) - seen + 1) + 1e-12
    signal = np.maximum((between - seen * noise) / len(y), noise / 100)
    return sums / (counts + np.maximum(noise / signal, 0.1))
