"""From a Frame to a model, and from a model to predictions. Nothing here knows a workbook."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from neuralyst_xl.engine.algorithms import build_graph, get_algorithm
from neuralyst_xl.engine.arrays import Indexes
from neuralyst_xl.engine.data import (
    LEARNED_MODES,
    SCORED_MODES,
    ColumnKind,
    DataError,
    Examples,
    Frame,
    Mode,
    TrainingData,
)
from neuralyst_xl.engine.encoding.columns import UNSEEN, ColumnEncoding, fit_encoding
from neuralyst_xl.engine.encoding.cross_fitting import cross_fit
from neuralyst_xl.engine.encoding.inputs import fit_input
from neuralyst_xl.engine.encoding.rows import EncodedRows, encode_rows
from neuralyst_xl.engine.graph import InferenceGraph, Prediction
from neuralyst_xl.engine.grouping import number_by_appearance
from neuralyst_xl.engine.metrics import Score, score_with_guess
from neuralyst_xl.engine.model import Model, check_size, round_encoding
from neuralyst_xl.engine.series.keys import SeriesKey, find_series_key
from neuralyst_xl.engine.series.lags import add_lags, window_contains
from neuralyst_xl.engine.series.order import check_oldest_first, check_test_rows_last
from neuralyst_xl.engine.series.recursive import feed_forecasts
from neuralyst_xl.engine.settings import AUTOMATIC, Settings
from neuralyst_xl.engine.training import TargetError, TimeLimitedWatcher, TrainingResult, Watcher, never_stop
from neuralyst_xl.errors import NeuralystError

_NO_ROWS = "No row can teach the network."


@dataclass(frozen=True)
class Fit:
    result: TrainingResult
    seconds: float
    left_out: dict[str, int]  # TRAIN rows, by the reason, to follow "left out with ".

    @property
    def model(self) -> Model:
        return self.result.model


@dataclass(frozen=True)
class PredictedRows:
    graph: InferenceGraph
    encoded: EncodedRows
    predictions: list[Prediction]  # One for each target, with a value for each row.

    @property
    def model(self) -> Model:
        return self.encoded.model

    def scores(self, mode: Mode) -> tuple[Score, Score] | None:
        """The network's score and the guess's; None if the mode has no rows to score."""
        settings = self.model.settings
        tolerance = settings.training_tolerance if mode == Mode.TRAIN else settings.testing_tolerance
        targets = np.where((self.encoded.modes == mode)[:, None], self.encoded.targets, np.nan)
        return score_with_guess(self.graph, self.predictions, targets, tolerance)

    def find_scorable(self, mode: Mode) -> Indexes:
        """The rows of a mode that have every target and an output."""
        has_output = ~np.isnan(self.predictions[0].values)
        return np.flatnonzero(self.encoded.has_targets & has_output & (self.encoded.modes == mode))

    def find_training_rows(self) -> Indexes:
        if not len(rows := self.find_scorable(Mode.TRAIN)):
            raise NeuralystError(
                "This needs the TRAIN rows, but none has its targets and an output.",
                "Put back the rows that the network was trained on.",
            )
        return rows


def design(frame: Frame, settings: Settings) -> Model:
    """An untrained model. Only TRAIN rows shape its encodings."""
    check_size(len(frame.inputs) * settings.rows_per_pattern + len(frame.targets) * settings.target_lags, 0)
    train = frame.is_train
    if not train.any():
        raise DataError(
            _NO_ROWS, "Type TRAIN in this column beside rows that have a target, or use Set Up Network."
        )
    targets = [round_encoding(fit_encoding(column[train], is_target=True)) for column in frame.targets]
    for target in targets:
        if target.low == target.high:
            cause = f'The target "{target.name}" has the same MIN and MAX, so there is nothing to learn.'
            cure = "Give the TRAIN rows at least two different targets, and a MAX above the MIN."
            raise DataError(cause, cure, target.name, mode=Mode.MAX)
    inputs = list(map(round_encoding, _fit_inputs(frame, settings)))
    with name_target_errors(frame, frame.rows[train]):
        model = get_algorithm(settings).design(add_lags(inputs, targets, settings), targets, settings)
    return replace(model.rounded(), timeline=_find_timeline(frame) if settings.lookback else None)


def _find_timeline(frame: Frame) -> SeriesKey | None:
    scored = frame[np.isin(frame.modes, SCORED_MODES)]
    key = find_series_key((*scored.inputs, *scored.others))
    return key if key.date else None


def _fit_inputs(frame: Frame, settings: Settings) -> list[ColumnEncoding]:
    """Only Automatic reads text. The other algorithms leave it out."""
    if settings.algorithm == AUTOMATIC:
        return [fit_input(column[frame.is_train]) for column in frame.inputs]
    readable = [column for column in frame.inputs if column.kind is not ColumnKind.TEXT]
    if frame.inputs and not readable and not settings.target_lags:
        cause = f"{settings.algorithm} does not read text, and there is no other input."
        raise DataError(cause, "Set Algorithm to Automatic, or add an input.", frame.inputs[0].name)
    return [fit_encoding(column[frame.is_train]) for column in readable]


def fit(
    frame: Frame,
    settings: Settings,
    watcher: Watcher = never_stop,
    *,
    start: Model | None = None,
    epochs: int | None = None,
) -> Fit:
    """Train a new design, or go on from `start`, which has these settings. `epochs` is an exact number."""
    model = start or design(frame, settings)
    data, left_out = select_training_data(model, frame, epochs)
    cross_fitted = cross_fit(model, data, frame)
    has_only_symbols = all(target.is_symbol for target in model.targets)
    timed = TimeLimitedWatcher(
        lambda progress: watcher(replace(progress, has_only_symbols=has_only_symbols)), settings.time_limit
    )
    with name_target_errors(frame, data.train.rows):
        result = timed.explained(get_algorithm(settings).train(cross_fitted.model, cross_fitted.data, timed))
    result = replace(result, model=replace(cross_fitted.finish(result.model), timeline=model.timeline))
    return Fit(result, timed.seconds, left_out)


def predict(
    model: Model, frame: Frame, *, has_lags: bool = False, graph: InferenceGraph | None = None
) -> PredictedRows:
    """Run a model over every row. With `has_lags`, the frame has a column for each input's label."""
    graph = graph or build_graph(model)
    encoded = feed_forecasts(encode_rows(model, frame, has_lags=has_lags), graph)
    return PredictedRows(graph, encoded, graph.predict(encoded.inputs))


def select_training_data(
    model: Model, frame: Frame, epochs: int | None = None
) -> tuple[TrainingData, dict[str, int]]:
    """The usable TRAIN and VALIDATE rows and no others; and how many TRAIN rows each reason left out."""
    encoded, settings = encode_rows(model, frame), model.settings
    if lookback := settings.lookback:
        if not encoded.timeline.date:
            check_oldest_first(frame)
        check_test_rows_last(frame, encoded.timeline)
    unseen = (encoded.inputs == UNSEEN).any(axis=1) | (encoded.targets == UNSEEN).any(axis=1)
    reasons = {
        "no target": ~encoded.has_targets,
        "too few earlier rows": ~encoded.has_window,
        "a PREDICT row in the window": window_contains(
            frame.modes == Mode.PREDICT, encoded.timeline, lookback
        ),
        "a symbol that is new since the first training; Reset Weights takes it in": unseen,
    }
    is_train, left_out = frame.modes == Mode.TRAIN, {}
    usable = np.isin(frame.modes, LEARNED_MODES)
    for reason, rows in reasons.items():
        if count := int((rows & usable & is_train).sum()):
            left_out[reason] = count
        usable &= ~rows
    if not (is_train & usable).any():
        why = f" The TRAIN rows have {' or '.join(left_out)}." if left_out else ""
        raise DataError(_NO_ROWS + why, "Type TRAIN in this column beside more rows that have a target.")
    chosen = encoded.timeline.order[usable[encoded.timeline.order]] if lookback else np.flatnonzero(usable)
    groups = None if frame.groups is None else frame.groups[chosen]
    if frame.times is not None:
        chosen = chosen[np.argsort(frame.times[chosen], kind="stable")]
        groups = np.unique(frame.times[chosen], return_inverse=True)[1]  # No fold divides a date.
        settings = replace(settings, split="Time")
    # Renumbered, so that rows which do not train have no effect on the seeded draws.
    groups = None if groups is None else number_by_appearance(groups)
    examples = Examples(encoded.inputs[chosen], encoded.targets[chosen], groups, frame.rows[chosen])
    is_train = is_train[chosen]
    train = examples if is_train.all() else examples[is_train]
    return TrainingData(train, examples[~is_train], settings, epochs), left_out


@contextmanager
def name_target_errors(frame: Frame, train_rows: Indexes | None) -> Iterator[None]:
    """An algorithm counts its targets and examples; a DataError names the frame's column and row."""
    try:
        yield
    except TargetError as error:
        row = None if error.row is None or train_rows is None else int(train_rows[error.row])
        raise DataError(error.cause, error.cure, frame.targets[error.target].name, row) from None
