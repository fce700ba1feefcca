"""Fitting, scoring and reporting from arrays, with no workbook."""

from dataclasses import replace

import numpy as np
import pytest

from neuralyst_xl.analysis.data import build_report_data
from neuralyst_xl.analysis.findings import examine
from neuralyst_xl.engine import pipeline
from neuralyst_xl.engine.data import DataError, Frame, FrameColumn, Mode
from neuralyst_xl.engine.settings import AUTOMATIC, Settings
from neuralyst_xl.engine.structure import find_structure

RANDOM = np.random.default_rng(0)
X, COLOUR = RANDOM.uniform(0, 10, 90), RANDOM.choice(["red", "blue"], 90)
Y = 2 * X + 5 * (COLOUR == "red") + RANDOM.normal(0, 0.3, 90)
INPUTS, TARGETS = [FrameColumn.of("x", X), FrameColumn.of("colour", COLOUR)], [FrameColumn.of("y", Y)]
LAST_THIRD = np.where(np.arange(90) < 60, Mode.TRAIN, Mode.TEST)
CLASSIC = Settings().with_typed({"Algorithm": "Backpropagation", "Epoch Limit": 50})


def test_cross_validation_needs_only_arrays():
    frame, predicted = Frame.of(INPUTS, TARGETS), np.empty(90)
    for fold in range(3):
        held_out = np.arange(90) % 3 == fold
        model = pipeline.fit(frame[~held_out], Settings(algorithm=AUTOMATIC)).model
        predicted[held_out] = pipeline.predict(model, frame[held_out]).predictions[0].values
    assert np.sqrt(np.mean((predicted - Y) ** 2)) < 0.6


def test_test_rows_and_carried_columns_do_not_shape_the_model():
    frame = Frame.of(INPUTS, TARGETS, LAST_THIRD)
    far = [FrameColumn.of("y", np.where(LAST_THIRD == Mode.TEST, 1e6, Y))]
    other = replace(Frame.of(INPUTS, far, LAST_THIRD), others=(FrameColumn.of("id", np.arange(90)),))
    first, second = (pipeline.fit(each, CLASSIC).model for each in (frame, other))
    assert (first.inputs, first.targets) == (second.inputs, second.targets)
    assert np.array_equal(first.weights, second.weights)


def test_a_report_needs_only_the_pipelines_results():
    frame = Frame.of(INPUTS, TARGETS, LAST_THIRD)
    fit = pipeline.fit(frame, CLASSIC)
    data = build_report_data(
        pipeline.predict(fit.model, frame), frame, find_structure(frame), fit.result.history
    )
    assert data.modes[data.judged].rows.tolist() == list(range(60, 90))
    assert examine(data)


def test_an_error_names_the_column_and_the_row():
    frame = Frame.of(INPUTS, [replace(TARGETS[0], high=20.0)])[np.arange(90) >= 10]
    with pytest.raises(DataError, match="MAX 20") as caught:
        pipeline.fit(frame, CLASSIC)
    assert caught.value.column == "y"
    assert Y[caught.value.row] > 20


def test_an_input_may_have_the_name_of_a_target():
    frame = Frame.of([replace(INPUTS[0], name="y")], TARGETS)
    encoded = pipeline.predict(pipeline.design(frame, CLASSIC), frame).encoded
    assert (encoded.inputs[:, 0].tolist(), encoded.targets[:, 0].tolist()) == (X.tolist(), Y.tolist())
