"""The transfer set for distillation: real, synthetic and gapped rows, with the blend's soft targets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from neuralyst_xl.engine.algorithms.automatic.augmentation import augment, make_gaps
from neuralyst_xl.engine.algorithms.automatic.matrix import FeatureMatrix
from neuralyst_xl.engine.algorithms.automatic.stages import StageProgress, Stages
from neuralyst_xl.engine.algorithms.automatic.targets import compute_trend
from neuralyst_xl.engine.algorithms.automatic.task import Target, Teacher
from neuralyst_xl.engine.arrays import Floats, Indexes, Singles
from neuralyst_xl.engine.splits import sample

_MOST_SYNTHETIC, _MOST_REAL = 30_000, 60_000
_MOST_CELLS = 8_000_000  # Of each kind of row, once coded.
_ROWS_AT_ONCE, _ROWS_AFTER_STOP = 2_500, 1_000
_REAL_SHARE, _GAPPED_SHARE = 0.25, 0.1


@dataclass(frozen=True, eq=False)
class TransferRows:
    """Real rows, then synthetic rows, then copies of some of those with gaps made in them."""

    rows: Floats
    real: int
    originals: Indexes  # Of the rows with gaps.

    @property
    def complete(self) -> int:
        """How many are real or synthetic."""
        return len(self.rows) - len(self.originals)

    def draw_batches(self, count: int, size: int, random: np.random.Generator) -> Indexes:
        """Each ends with `count_gapped(size)` rows that have had gaps made in them."""
        gapped = count_gapped(size)
        real = round(max(_REAL_SHARE, self.real / self.complete) * (size - gapped))
        lengths, ends = (real, size - real - gapped, gapped), (0, self.real, self.complete, len(self.rows))
        starts, spans = np.repeat(ends[:-1], lengths), np.repeat(np.diff(ends), lengths)
        return starts + (random.random((count, size)) * spans).astype(np.intp)


@dataclass(frozen=True, eq=False)
class TransferSet:
    rows: TransferRows
    feature_matrix: FeatureMatrix  # The student's.
    coded: Singles
    soft_targets: Singles


def count_gapped(batch: int) -> int:
    return round(_GAPPED_SHARE * batch)


def choose_rows(
    targets: Sequence[Target], width: int, random: np.random.Generator, *, is_brief: bool = False
) -> TransferRows:
    """For a student of `width` features. After Stop, `is_brief` makes few."""
    task = targets[0].task
    fold_data, most = task.fold_data, _MOST_CELLS // (width + 4 * sum(each.task.width for each in targets))
    real_count = task.scale_by_effort(min(_MOST_REAL, most), least=4_096)
    count = task.scale_by_effort(min(_MOST_SYNTHETIC, 100 * fold_data.size, most), least=_ROWS_AFTER_STOP)
    if is_brief:
        real_count = count = _ROWS_AFTER_STOP
    real = random.permutation(sample(fold_data.train_rows, real_count))
    rows = np.concatenate([real, augment(fold_data, count, random)])
    originals = random.integers(len(rows), size=min(len(rows), _MOST_SYNTHETIC) // 3)
    gapped = make_gaps(fold_data.inputs, rows[originals], random)
    return TransferRows(np.concatenate([rows, gapped]), len(real), originals)


def label_rows(
    rows: TransferRows,
    feature_matrix: FeatureMatrix,
    targets: Sequence[Target],
    teachers: Sequence[Teacher],
    stages: Stages,
    share: float,
) -> TransferSet | None:
    """None if Stop comes while this is under way."""
    coded = np.empty((len(rows.rows), feature_matrix.width), np.float32)
    soft_targets = np.empty((len(coded), sum(target.task.width for target in targets)), np.float32)
    complete, was_stopped = rows.rows[: rows.complete], stages.stopped

    def label(part: slice, progress: StageProgress) -> None:
        if progress.report(0.0) and not was_stopped:
            return
        coded[part] = feature_matrix(rows.rows[part])
        if len(complete[part]):
            new = targets[0].task.fold_data.code(complete[part])
            outputs = np.hstack([teacher.predict(new) for teacher in teachers])
            soft_targets[: rows.complete][part] = outputs.clip(-1e6, 1e6)

    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(coded), _ROWS_AT_ONCE)]
    for future in [stages.submit(partial(label, part), share / len(parts)) for part in parts]:
        stages.wait(future)
    if stages.stopped and not was_stopped:
        return None
    soft_targets[rows.complete :] = _label_gapped(rows, soft_targets, targets).clip(-1e6, 1e6)
    return TransferSet(rows, feature_matrix, coded, soft_targets)


def _label_gapped(rows: TransferRows, soft_targets: Singles, targets: Sequence[Target]) -> Floats:
    """A row keeps the answer that it had before it lost cells, so the network learns their average."""

    def compute_trends(encoded: Floats) -> Floats:
        trends = np.column_stack([compute_trend(target, encoded) for target in targets])
        return np.repeat(trends, [target.task.width for target in targets], axis=1)

    gapped = rows.rows[rows.complete :]
    answers = soft_targets[rows.originals] + compute_trends(rows.rows[rows.originals])
    answers[np.isnan(gapped).all(axis=1)] = np.concatenate([target.prior for target in targets])
    return answers - compute_trends(gapped)
