"""A network's predictions for every row of its table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from neuralyst_xl.analysis.explain import Explanation, choose_background, explain_rows
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.digests import HoldoutDigests
from neuralyst_xl.engine.encoding.rows import EncodedRows
from neuralyst_xl.engine.metrics import Score
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.structure import find_structure
from neuralyst_xl.sheet.network.checks import check_order, locate_errors
from neuralyst_xl.sheet.network.dataset import Dataset, read_dataset
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.staleness import current_model

WITHHELD = "rows may have moved from TRAIN to TEST since training. Reset Weights and train again."


@dataclass(frozen=True)
class Evaluation(pipeline.PredictedRows):
    dataset: Dataset
    withheld: bool = False  # No TEST score may be shown.
    trained_on: Evaluation | None = None  # The network's own table, if this is another.

    def scores(self, mode: Mode) -> tuple[Score, Score] | None:
        return None if mode == Mode.TEST and self.withheld else super().scores(mode)

    @cached_property
    def previous_rows(self) -> Indexes | None:
        """Each row's predecessor, if the rows are in time order. No ignored column is read to find out."""
        settings = self.model.settings
        if settings.lookback:
            return self.encoded.timeline.find_earlier(1)
        if not self.dataset.frame.is_known.any():
            return None
        has_lags = bool(settings.lookback)
        structure = find_structure(self.dataset.frame, needs_groups=False, has_lags=has_lags).under(settings)
        return structure.previous if structure.in_time_order else None

    @cached_property
    def background(self) -> Indexes:
        """The rows that reasons are measured from."""
        return choose_background(self)

    @cached_property
    def explanation(self) -> Explanation:
        own = self.trained_on or self
        return explain_rows(self.model, self.graph, self.encoded.inputs, own.encoded.inputs[own.background])

    @property
    def is_explained(self) -> bool:
        return "explanation" in vars(self)


def evaluate(network: SheetNetwork, dataset: Dataset | None = None) -> Evaluation:
    """Check that the stored network still fits its sheet, and run it over every row."""
    dataset = dataset or read_dataset(network)
    model = current_model(network)
    check_order(network, dataset, model)
    evaluation = predict_rows(network, dataset, model)
    holdout = update_holdout(network, evaluation.encoded)
    return replace(evaluation, withheld=bool(holdout and holdout.withheld))


def predict_rows(network: SheetNetwork, dataset: Dataset, model: Model) -> Evaluation:
    with locate_errors(network, dataset):
        predicted = pipeline.predict(model, dataset.frame_for(model))
    return Evaluation(predicted.graph, predicted.encoded, predicted.predictions, dataset)


def update_holdout(network: SheetNetwork, encoded: EncodedRows) -> HoldoutDigests | None:
    stored = network.record and network.record.holdout
    return stored.update(encoded.train_hashes, encoded.test_hashes) if stored else None
