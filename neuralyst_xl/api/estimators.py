"""scikit-learn estimators over the same engine as the workbook's."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np

from neuralyst_xl.api.columns import describe_unseen, read_input, read_new_columns, warn_of_new_symbols
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.algorithms import build_graph
from neuralyst_xl.engine.arrays import Floats
from neuralyst_xl.engine.data import ColumnKind, Frame, FrameColumn, Mode
from neuralyst_xl.engine.encoding.columns import (
    BLANK,
    UNSEEN,
    Column,
    match_key,
)
from neuralyst_xl.engine.graph import Prediction
from neuralyst_xl.engine.setting_types import label_key
from neuralyst_xl.engine.settings import AUTOMATIC, Settings
from neuralyst_xl.errors import NeuralystError, import_extra

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.metaestimators import available_if  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


@contextmanager
def _as_value_errors() -> Iterator[None]:
    """scikit-learn and its users expect a ValueError for bad data or a bad parameter."""
    try:
        yield
    except NeuralystError as error:
        raise ValueError(str(error)) from error


class _Estimator(BaseEstimator):
    def __init__(
        self,
        algorithm: str = AUTOMATIC,
        *,
        hidden_layers: str | int | tuple[int, ...] | None = None,
        epoch_limit: int | None = None,
        time_limit: float | None = None,
        settings: Mapping[str, object] | None = None,
        kinds: Mapping[str | int, str] | None = None,
        random_state: Any = 1,
    ) -> None:
        self.algorithm = algorithm
        self.hidden_layers = hidden_layers
        self.epoch_limit = epoch_limit
        self.time_limit = time_limit
        self.settings = settings
        self.kinds = kinds
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _settings(self) -> Settings:
        seed = self.random_state
        named = {
            "Algorithm": self.algorithm,
            "Hidden Layers": self.hidden_layers,
            "Epoch Limit": self.epoch_limit,
            "Time Limit": self.time_limit,
            "Seed": seed
            if isinstance(seed, int | np.integer)
            else check_random_state(seed).randint(2**31 - 1),
        }
        typed = {label: value for label, value in named.items() if value is not None}
        settings = Settings().with_typed({**typed, **(self.settings or {})})
        if settings.lookback or settings.group_by:
            raise NeuralystError(
                "An estimator has no windows, lags or groups.", "Make lagged columns yourself."
            )
        return settings

    def _validate(self, X: Any, *y: Any, **checks: Any) -> Any:
        if any(getattr(dtype, "kind", "O") not in "iuf" for dtype in getattr(X, "dtypes", ())):
            X = X.astype(object)  # Dates, categories and numbers have no other type in common.
        return validate_data(self, X, *y, dtype=None, ensure_all_finite=False, **checks)

    @_as_value_errors()
    def _train(self, X: Column, targets: Sequence[FrameColumn]) -> None:
        settings, names = self._settings(), getattr(self, "feature_names_in_", ())
        if len(set(names)) < X.shape[1]:
            names = [f"x{index}" for index in range(X.shape[1])]
        self._names = list(names)
        columns = dict(zip(names, X.T, strict=True))
        inputs = read_new_columns(columns, targets[0], settings.algorithm, self._given_kinds())
        result = pipeline.fit(Frame.of(inputs, targets), settings).result
        self.model_, self.n_iter_ = result.model, result.epochs
        self.kinds_ = {column.name: column.kind.value for column in inputs}

    def _given_kinds(self) -> dict[str, ColumnKind]:
        names: dict[str | int, str] = {**dict(enumerate(self._names)), **{name: name for name in self._names}}
        known, given = {kind.casefold(): kind for kind in ColumnKind}, {}
        for column, kind in (self.kinds or {}).items():
            if column not in names or str(kind).casefold() not in known:
                cure = "Name a column of X, or give its position, and one of Number, Symbol, Date and Text."
                raise NeuralystError(f"`kinds` cannot have {column!r}: {kind!r}.", cure)
            given[names[column]] = known[kind.casefold()]
        return given

    @_as_value_errors()
    def _predict(self, X: Any) -> list[Prediction]:
        check_is_fitted(self, "model_")
        given = dict(zip(self._names, self._validate(X, reset=False).T, strict=True))
        encodings = {encoding.name: encoding for encoding in self.model_.inputs}.values()  # Text has several.
        columns = [read_input(encoding, given[encoding.name]) for encoding in encodings]
        for index, (encoding, column) in enumerate(zip(encodings, columns, strict=True)):
            if not encoding.is_symbol:
                continue
            codes = encoding.encode(column.values)
            warn_of_new_symbols(encoding, column, codes, stacklevel=2)
            # Every row needs a prediction, and a fold of a cross-validation may lack a rare symbol.
            if (is_unseen := codes == UNSEEN).any():
                warnings.warn(f"{describe_unseen(column, is_unseen)}: they count as gaps.", stacklevel=2)
                columns[index] = replace(column, values=np.where(is_unseen, "", column.values))
        graph = build_graph(self.model_).without_intervals
        return pipeline.predict(self.model_, Frame.of(columns, (), Mode.PREDICT), graph=graph).predictions


class NeuralystRegressor(RegressorMixin, _Estimator):
    """Predicts one or more numbers. Inputs may have gaps, dates and words, and need no scaling.

    `kinds` overrules the guess of a column's kind, by its name or position, as in `{"Zip": "Symbol"}`.
    `settings` takes any other setting of the workbook by its label, as in `{"Learning Rate": 0.5}`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate(X, y, multi_output=True, y_numeric=True, ensure_min_samples=2)
        self._row_shape, columns = y.shape[1:], np.asarray(y, np.float64).reshape(len(y), -1).T
        self._train(X, [FrameColumn.of(f"y{index}", values) for index, values in enumerate(columns)])
        return self

    def predict(self, X: Any) -> Floats:
        return np.column_stack([prediction.values for prediction in self._predict(X)]).reshape(
            -1, *self._row_shape
        )


class NeuralystClassifier(ClassifierMixin, _Estimator):
    """Predicts a class. Inputs may have gaps, dates and words, and need no scaling.

    `kinds` overrules the guess of a column's kind, by its name or position, as in `{"Zip": "Symbol"}`.
    `settings` takes any other setting of the workbook by its label, as in `{"Class Weights": "balanced"}`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validate(X, y)
        check_classification_targets(y)
        self.classes_, indexes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, so there is nothing to learn.")
        symbols = np.array(_name_classes(self.classes_), object)
        self._train(X, [FrameColumn("y", ColumnKind.SYMBOL, symbols[indexes], symbols=tuple(symbols))])
        return self

    def predict(self, X: Any) -> Column:
        indexes = self._predict(X)[0].values
        return self.classes_[indexes.astype(int)]

    @available_if(lambda self: label_key(self.algorithm) == label_key(AUTOMATIC))
    def predict_proba(self, X: Any) -> Floats | None:
        return self._predict(X)[0].probabilities


def _name_classes(classes: Column) -> list[str]:
    """The classes by name, so that settings can name them; by place, if symbols could not tell them apart."""
    names = [str(label) for label in classes]
    is_clear = len(set(map(match_key, names)) - {"", BLANK}) == len(names)
    return names if is_clear else [str(index) for index in range(len(names))]
