"""Knowledge distillation: the one network that is stored is trained on the transfer set."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from neuralyst_xl.engine.algorithms.automatic import stored
from neuralyst_xl.engine.algorithms.automatic.mlp import (
    MLP,
    Objective,
    create_networks,
    estimate_step_seconds,
    schedule_rates,
)
from neuralyst_xl.engine.algorithms.automatic.stages import Stages
from neuralyst_xl.engine.algorithms.automatic.task import Target
from neuralyst_xl.engine.algorithms.automatic.transfer_set import TransferSet, count_gapped
from neuralyst_xl.engine.arrays import Floats, Singles
from neuralyst_xl.engine.maths import softmax
from neuralyst_xl.engine.model import Model

FULL_EPOCHS = 100

_RATE, _DECAY = 0.02, 0.05

_REPLICAS, _BATCH = 2, 128
_SECONDS, _SECONDS_AFTER_STOP = 1.4, 0.1
_GAPPED_WEIGHT = 0.15  # Their targets are noisy, so they count for less than complete rows.


class Student:
    """Local SGD: replicas learn from their own batches side by side, and are averaged after each epoch."""

    def __init__(self, model: Model, transfer_set: TransferSet, random: np.random.Generator) -> None:
        self.feature_matrix, self._transfer_set = transfer_set.feature_matrix, transfer_set
        indexes = stored.slice_outputs(model.targets)
        softmaxes = [index for index, target in zip(indexes, model.targets, strict=True) if target.is_symbol]
        self._objective = Objective(
            transfer_set.coded,
            transfer_set.soft_targets,
            softmaxes,
            _DECAY,
            noisy_rows=count_gapped(_BATCH),
            noisy_weight=_GAPPED_WEIGHT,
        )
        sizes = (self.feature_matrix.width, *model.hidden, indexes[-1].stop)
        self._step_seconds = estimate_step_seconds(sizes, _REPLICAS * _BATCH)
        self._rate = _RATE * min(1.0, 64 / max(model.hidden, default=1))
        self._replicas, self._randoms = create_networks(_REPLICAS, sizes, random), random.spawn(_REPLICAS)
        self._network = self._replicas[0]
        self._network.layers[0][:-1][np.ptp(transfer_set.coded, axis=0) == 0] = 0  # Constant features.
        thresholds = self._network.layers[-1][-1]
        thresholds[:] = transfer_set.soft_targets[: transfer_set.rows.complete].mean(axis=0)
        for index in softmaxes:
            thresholds[index] = np.log(thresholds[index] + 1e-6)

    def distil(self, epochs: int, stages: Stages, share: float) -> Iterator[int]:
        """Yields as each epoch ends. Told to stop, it ends with a short epoch in which the rate runs down."""
        real = self._transfer_set.rows.real
        seconds = _SECONDS * (1.6 if real >= 10_000 else 1)
        steps = max(min(np.clip(5 * real, 1_500, 8_000), seconds / self._step_seconds), 300)
        rates = self._rate * schedule_rates(math.ceil(steps / FULL_EPOCHS) * epochs).reshape(epochs, -1)
        progress = stages.begin(share)
        for epoch in range(epochs):
            if progress.report(epoch / epochs):
                last = int(np.clip(_SECONDS_AFTER_STOP / self._step_seconds, 5, 500))
                self._train(rates[max(epoch, epochs // 10)].max() * schedule_rates(last), stages)
                yield epoch + 1
                return
            self._train(rates[epoch], stages)
            yield epoch + 1

    def predict(self, coded: Singles) -> Singles:
        """Without the direct path."""
        sums = self._network.predict(coded)
        for index in self._objective.softmaxes:
            sums[:, index] = softmax(sums[:, index])
        return sums

    def sample_rows(self, most: int) -> tuple[Floats, Singles, Singles]:
        """Complete rows of the transfer set, up to half of them real: encoded, coded, and their targets."""
        transfer_set, rows = self._transfer_set, self._transfer_set.rows
        real = min(rows.real, most // 2)
        picks = np.r_[:real, rows.real : min(rows.complete, rows.real + most - real)]
        return rows.rows[picks], transfer_set.coded[picks], transfer_set.soft_targets[picks]

    def compute_last_layer(self, coded: Singles) -> tuple[Singles, Singles]:
        """Its sources, which are any last hidden layer and then the features; and its sums."""
        hidden = [self._network.predict(coded, -2)] if len(self._network.layers) > 1 else []
        features = coded + self.feature_matrix.means.astype(np.float32)
        return np.hstack([*hidden, features]), self._network.predict(coded)

    def flatten_weights(self, targets: Sequence[Target], linear_features: int) -> Floats:
        """Flat, as they are stored, with the trends. The features' means go into the first thresholds."""
        layers = [layer.T.astype(float) for layer in self._network.layers]
        layers[0][:, -1] -= layers[0][:, :-1] @ self.feature_matrix.means
        direct = np.vstack(
            [np.zeros((t.task.width, linear_features)) if t.slopes is None else t.slopes for t in targets]
        )
        last = np.hstack([layers[-1][:, :-1], direct, layers[-1][:, -1:]])
        return np.concatenate([layer.ravel() for layer in (*layers[:-1], last)])

    def _train(self, rates: Floats, stages: Stages) -> None:
        def train(replica: MLP, random: np.random.Generator) -> None:
            batches = self._transfer_set.rows.draw_batches(len(rates), _BATCH, random)
            replica.train(self._objective, batches, rates, random)

        for replica in self._replicas[1:]:
            replica.weights[:] = self._network.weights
        stages.map(train, self._replicas, self._randoms)
        self._network.weights[:] = np.mean([replica.weights for replica in self._replicas], axis=0)
