"""What a report is made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neuralyst_xl.analysis.cross_validation import CrossValidation
from neuralyst_xl.engine.arrays import Indexes, Mask
from neuralyst_xl.engine.data import LEARNED_MODES, SCORED_MODES, Examples, Frame, Mode
from neuralyst_xl.engine.digests import hash_rows
from neuralyst_xl.engine.encoding.codes import code_column
from neuralyst_xl.engine.encoding.rows import EncodedRows
from neuralyst_xl.engine.graph import InferenceGraph
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.pipeline import PredictedRows
from neuralyst_xl.engine.structure import Structure
from neuralyst_xl.engine.training import Progress


@dataclass(frozen=True)
class ReportData:
    predicted: PredictedRows
    structure: Structure
    cross_validation: CrossValidation | None
    # The rows that have every target and an output. TRAIN has some; an empty or withheld mode is absent.
    modes: Mapping[Mode, Examples]
    history: Sequence[Progress]
    withheld: bool
    duplicates: int  # TEST rows that have the very inputs of a TRAIN row.
    frame: Frame

    @property
    def model(self) -> Model:
        return self.predicted.model

    @property
    def graph(self) -> InferenceGraph:
        return self.predicted.graph

    @property
    def judged(self) -> Mode:
        """The mode whose rows had least to do with training."""
        return next(mode for mode in (Mode.TEST, Mode.VALIDATE, Mode.TRAIN) if mode in self.modes)

    def find_learned_rows(self, judged: Mode) -> Mask:
        """The frame's rows that shaped the weights before the `judged` rows had any say."""
        encoded = self.predicted.encoded
        modes = LEARNED_MODES if judged == Mode.TEST else (Mode.TRAIN,)
        return encoded.has_targets & np.isin(encoded.modes, modes)

    def select_examples(self, indexes: Indexes) -> Examples:
        return select_baseline_examples(self.predicted.encoded, indexes)


def select_baseline_examples(encoded: EncodedRows, indexes: Indexes) -> Examples:
    """To a baseline, a value that training never saw is a gap."""
    inputs = encoded.inputs[indexes]
    return Examples(np.where(np.isinf(inputs), np.nan, inputs), encoded.targets[indexes])


def build_report_data(
    predicted: PredictedRows,
    frame: Frame,
    structure: Structure,
    history: Sequence[Progress] = (),
    withheld: bool = False,
    cross_validation: CrossValidation | None = None,
) -> ReportData:
    """The `frame` tells apart the rare symbols, and the texts, that are encoded alike."""
    encoded = predicted.encoded
    train, test = predicted.find_training_rows(), predicted.find_scorable(Mode.TEST)
    everything = Examples(encoded.inputs, encoded.targets, rows=encoded.rows)
    modes = {
        mode: examples
        for mode in SCORED_MODES
        if not (mode == Mode.TEST and withheld) and len(examples := everything[predicted.find_scorable(mode)])
    }
    strings = (column for column in frame.inputs if column.kind.holds_strings)
    hashes = hash_rows(encoded.inputs, *(code_column(column)[:, None].astype(float) for column in strings))
    duplicates = int(np.isin(hashes[test], hashes[train]).sum()) if Mode.TEST in modes else 0
    structure = structure.under(predicted.model.settings)
    return ReportData(predicted, structure, cross_validation, modes, history, withheld, duplicates, frame)
