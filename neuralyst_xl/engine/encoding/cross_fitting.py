"""Target encoding of words and of many symbols, cross-fitted: no TRAIN row's inputs follow its own target."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from neuralyst_xl.engine.arrays import Floats, Indexes
from neuralyst_xl.engine.data import Examples, Frame, TrainingData
from neuralyst_xl.engine.encoding.columns import Column, ColumnEncoding
from neuralyst_xl.engine.encoding.dates import follows_calendar
from neuralyst_xl.engine.encoding.effects import Controls, fit_symbol_effects
from neuralyst_xl.engine.encoding.inputs import encode_score
from neuralyst_xl.engine.encoding.standard import build_features, fit_scaling
from neuralyst_xl.engine.encoding.vocabulary import FEWEST_ROWS
from neuralyst_xl.engine.encoding.words import WordMatrix
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.splits import Fold, sample, split_k_fold

_FOLDS, _FOLDS_OF_LARGE_TABLE, _LARGE_TABLE = 10, 4, 50_000
_MOST_OUTPUTS = 12
_ROWS_TO_JUDGE_DATES = 200
_MOST_CONTROLS, _MOST_CELLS = 300, 8_000_000
_LEAST_Z = 1.0  # Standard errors by which out-of-fold values must follow their target, to be kept.
_LARGEST_EFFECT = 5.0
_DECIMALS = 2  # Of a spread: too coarse to give a row's target back.


@dataclass(frozen=True)
class CrossFitted:
    """A model and its data for training, in which each fold has its own copy of each table."""

    model: Model
    data: TrainingData

    def finish(self, trained: Model) -> Model:
        """Keep only the tables that all the TRAIN rows gave."""
        return replace(trained, inputs=tuple(map(_drop_fold_tables, trained.inputs)))


@dataclass(frozen=True)
class _Problem:
    titles: list[str]
    y: Floats  # Standardised; a column for each title.
    folds: list[Fold]  # The last trains on every row.
    controls: list[Controls]  # For each fold.
    random: np.random.Generator


def cross_fit(model: Model, data: TrainingData, frame: Frame) -> CrossFitted:
    """`data` is some of the frame's rows. Only its TRAIN rows shape a table or a score."""
    with threadpool_limits(1):  # BLAS adds in another order with more threads.
        return _cross_fit(_drop_idle_date_parts(model, data.train), data, frame)


def _drop_idle_date_parts(model: Model, train: Examples) -> Model:
    """Where no target follows any part of a date, the parts' two dozen inputs would only add noise."""
    if (
        model.settings.lookback
        or len(train) < _ROWS_TO_JUDGE_DATES
        or not any(c.date_parts for c in model.inputs)
    ):
        return model
    train, plain = sample(train, _LARGE_TABLE), [replace(c, date_parts=()) for c in model.inputs]
    controls = Controls(_code_controls(plain, train.inputs), np.arange(len(train)))
    residuals = controls.remove(_standardise_targets(model.targets, train)[1])
    inputs = (
        encoding if encoding.date_parts and follows_calendar(encoding, column, residuals) else without
        for encoding, without, column in zip(model.inputs, plain, train.inputs.T, strict=True)
    )
    return replace(model, inputs=tuple(inputs))


def _cross_fit(model: Model, data: TrainingData, frame: Frame) -> CrossFitted:
    if not any(c.tables or c.score for c in model.inputs):
        return CrossFitted(model, data)
    encodings: list[ColumnEncoding] = []
    columns: list[Floats] = []
    rows, count = np.concatenate([data.train.inputs, data.validate.inputs]), len(data.train)
    problem = _build_problem(model, data)
    with_tables = dict(_fit_tables(model.inputs, rows, problem))
    for index, encoding in enumerate(model.inputs):
        if encoding.score and encodings and encodings[-1].label == encoding.label:
            continue  # A score from an earlier training.
        fitted = [with_tables.get(index, (encoding, rows[:, index]))]
        if encoding.score and not encoding.lag:
            fitted += _fit_scores(encoding, _select_texts(frame, encoding.name, data), problem)
        encodings += [each for each, _ in fitted]
        columns += [column for _, column in fitted]
    rows = np.column_stack(columns)
    train, validate = replace(data.train, inputs=rows[:count]), replace(data.validate, inputs=rows[count:])
    return CrossFitted(replace(model, inputs=tuple(encodings)), replace(data, train=train, validate=validate))


def _select_texts(frame: Frame, name: str, data: TrainingData) -> Column:
    """Of the TRAIN rows, and then the VALIDATE rows."""
    assert data.train.rows is not None and data.validate.rows is not None
    order, rows = np.argsort(frame.rows), np.concatenate([data.train.rows, data.validate.rows])
    values = next(column.values for column in frame.inputs if column.name == name)
    return values[order[np.searchsorted(frame.rows, rows, sorter=order)]]


def _build_problem(model: Model, data: TrainingData) -> _Problem:
    train, random = data.train, np.random.default_rng([data.settings.seed, 0xE27C0DE])
    folds, coded = (
        _split(train, data.settings.in_time_order, random),
        _code_controls(model.inputs, train.inputs),
    )
    titles, y = _standardise_targets(model.targets, train)
    return _Problem(titles, y, folds, [Controls(coded, fold.train) for fold in folds], random)


def _standardise_targets(targets: Sequence[ColumnEncoding], train: Examples) -> tuple[list[str], Floats]:
    most = max(1, _MOST_OUTPUTS // len(targets))
    outputs = [
        output
        for target, column in zip(targets, train.targets.T, strict=True)
        for output in _list_outputs(target, column, most)
    ][:_MOST_OUTPUTS]
    y = np.column_stack([(column - column.mean()) / (column.std() or 1.0) for _, column in outputs])
    return [title for title, _ in outputs], y


def _list_outputs(target: ColumnEncoding, column: Floats, most: int) -> list[tuple[str, Floats]]:
    if not target.is_symbol:
        column = column.clip(*np.quantile(column, (0.002, 0.998), method="nearest")).clip(-1e100, 1e100)
        # If it is skewed, its few largest values would decide the fit.
        if column.min() >= 0 and column.mean() > 1.1 * np.median(column):
            column = np.log1p(column / (column.mean() / 4))
        return [(target.name, column)]
    counts = np.bincount(column.astype(np.intp), minlength=len(target.symbols))
    places = [1] if len(counts) == 2 else sorted(np.argsort(-counts, kind="stable")[:most].tolist())
    return [(f"{target.name} = {target.symbols[place]}", (column == place).astype(float)) for place in places]


def _split(train: Examples, in_time_order: bool, random: np.random.Generator) -> list[Fold]:
    """In time order a row learns from earlier rows; the first, which no fold holds out, from each other."""
    rows = np.arange(len(train))
    count = _FOLDS if len(rows) < _LARGE_TABLE else _FOLDS_OF_LARGE_TABLE
    folds = list(split_k_fold(len(rows), count, random, groups=train.groups, in_time_order=in_time_order))
    if in_time_order and folds:
        first = folds[-1].train
        groups = None if train.groups is None else train.groups[first]
        inner = split_k_fold(len(first), count // 2, random, groups=groups)
        folds += [Fold(first[fold.train], first[fold.held_out]) for fold in inner]
    return [*folds, Fold(rows, rows[:0])]


def _code_controls(inputs: Sequence[ColumnEncoding], rows: Floats) -> Floats:
    columns = sample(rows, 20_000).T
    scaled = [
        fit_scaling(replace(c, extras={}, tables=c.tables and replace(c.tables, by_title={})), column, 0)
        for c, column in zip(inputs, columns, strict=True)
    ]
    features = build_features(scaled, gap_flags=False)[: min(_MOST_CONTROLS, _MOST_CELLS // len(rows))]
    return InferenceGraph(tuple(scaled), tuple(features), (), ()).compute_features(rows)


def _fit_tables(
    inputs: Sequence[ColumnEncoding], rows: Floats, problem: _Problem
) -> Iterator[tuple[int, tuple[ColumnEncoding, Floats]]]:
    """By input: the encoding with its symbols' effects, and codes that point into their fold's copy."""
    sources = [index for index, encoding in enumerate(inputs) if encoding.tables]
    if not sources:
        return
    count, folds = len(problem.y), problem.folds
    sizes = [len(inputs[source].symbols) for source in sources]
    codes = [_code_shared_symbols(inputs[source], rows[:count, source]) for source in sources]
    *others, whole = (fit_symbol_effects(codes, sizes, controls, problem.y) for controls in problem.controls)
    copies = np.zeros(count, np.intp)
    for copy, fold in enumerate(folds[:-1], 1):
        copies[fold.held_out] = copy
    residuals = problem.controls[-1].remove(problem.y)
    for source, size, shared, *effects in zip(sources, sizes, codes, whole, *others, strict=True):
        effects[0][np.bincount(shared, minlength=size)[:size] < FEWEST_ROWS] = 0  # None from one row.
        encoding, column, joined = inputs[source], rows[:, source].copy(), np.concatenate(effects)
        assert encoding.tables
        is_shared = shared < size
        places = shared[is_shared] + size * copies[is_shared]
        column[:count][is_shared] = places
        out_of_fold = np.zeros_like(residuals)
        out_of_fold[is_shared] = joined[places]
        title, frequency = next(iter(encoding.tables.by_title.items()))
        tables = {title: frequency * len(folds)}
        for output, spread in _find_useful(out_of_fold, residuals):
            unit = max(spread, np.abs(joined[:, output]).max() / _LARGEST_EFFECT)
            tables[f"effect on {problem.titles[output]}"] = _round(joined[:, output] / unit)
        yield source, (replace(encoding, tables=replace(encoding.tables, by_title=tables)), column)


def _code_shared_symbols(encoding: ColumnEncoding, column: Floats) -> Indexes:
    """One past the last place for a gap, for ANOTHER, and for a symbol with an input of its own.

    Beside such an input, the folds' differing effects would give each fold's targets away.
    """
    assert encoding.tables
    has_none = np.isnan(column) | np.isin(column, (*encoding.tables.own, len(encoding.symbols) - 1))
    return np.where(has_none, len(encoding.symbols), column).astype(np.intp)


def _fit_scores(
    encoding: ColumnEncoding, texts: Column, problem: _Problem
) -> Iterator[tuple[ColumnEncoding, Floats]]:
    from neuralyst_xl.engine.encoding.term_weights import TfIdf  # It imports numba.

    assert encoding.score
    if not encoding.score.words:
        return
    words, count = WordMatrix.of(texts.tolist(), encoding.score.words), len(problem.y)
    tf_idf = TfIdf(words, encoding.score.words, count)
    if tf_idf.is_constant:  # Its scores would be rounding errors, divided by a spread of about 0.
        return
    residuals = np.stack([controls.remove(problem.y).astype(np.float32) for controls in problem.controls], 1)
    *by_fold, weights = tf_idf.fit_ridge(residuals, problem.folds)
    scores = words.score(weights)
    for fold, fold_weights in zip(problem.folds[:-1], by_fold, strict=True):
        scores[fold.held_out] = words.score(fold_weights)[fold.held_out]
    found = [
        (f"words for {problem.titles[output]}", weights[:, output], scores[:, output])
        for output, _ in _find_useful(scores[:count], residuals[:, -1].astype(float))
    ]
    if found and (topics := tf_idf.find_topics(problem.random)).size:
        titles = (f"topic {number}" for number in range(1, topics.shape[1] + 1))
        found += zip(titles, topics.T, words.score(topics).T, strict=True)
    for title, own, column in found:
        spread = column[:count].std()
        score = replace(encoding.score, title=title, weights=_round(own / spread))
        fill = round(float(np.median(column[:count]) / spread), 1)
        yield encode_score(encoding.name, score, fill), np.where(texts == "", np.nan, column / spread)


def _find_useful(out_of_fold: Floats, residuals: Floats) -> Iterator[tuple[int, float]]:
    """The outputs that their out-of-fold values follow, each with those values' spread."""
    products = (out_of_fold - out_of_fold.mean(axis=0)) * residuals
    is_useful = products.sum(axis=0) > _LEAST_Z * np.sqrt(np.square(products).sum(axis=0))
    return ((output, float(out_of_fold[:, output].std())) for output in np.flatnonzero(is_useful).tolist())


def _round(numbers: Floats) -> tuple[float, ...]:
    return tuple((numbers.round(_DECIMALS) + 0.0).tolist())


def _drop_fold_tables(encoding: ColumnEncoding) -> ColumnEncoding:
    if not encoding.tables:
        return encoding
    tables = {title: table[: len(encoding.symbols)] for title, table in encoding.tables.by_title.items()}
    return replace(encoding, tables=replace(encoding.tables, by_title=tables))
