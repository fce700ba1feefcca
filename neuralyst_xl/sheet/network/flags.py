"""Questions about a table's mode flags, and about whether to draw any."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from neuralyst_xl.engine.arrays import Mask
from neuralyst_xl.engine.data import LEARNED_MODES, SCORED_MODES, FrameColumn, Mode, Modes
from neuralyst_xl.engine.digests import digest_sequence
from neuralyst_xl.engine.encoding.codes import code_column

FEWEST_TO_SPLIT = 30


def digest(modes: Modes) -> str:
    """Of the flags that a split gives, so that rows to predict may come and go."""
    return digest_sequence(modes[np.isin(modes, SCORED_MODES)].astype(np.uint64))


def is_truth_table(inputs: Sequence[FrameColumn]) -> bool:
    """Every pattern of two-valued inputs, once each. No row of it can be inferred from the others."""
    if not inputs or len(inputs) != math.log2(max(len(inputs[0].values), 1)):
        return False
    codes = np.column_stack([code_column(column) for column in inputs])
    return bool(codes.max() == 1 and len(np.unique(codes, axis=0)) == len(codes))


def out_of_time_order(modes: Modes) -> bool:
    is_learned: Mask = np.isin(modes, LEARNED_MODES)
    return bool((is_learned & np.maximum.accumulate(modes == Mode.TEST)).any())
