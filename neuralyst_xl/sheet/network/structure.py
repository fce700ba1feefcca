"""The dates, series and groups of a network's table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from neuralyst_xl.engine.data import SCORED_MODES, Frame
from neuralyst_xl.engine.holdout import with_structure
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.structure import Structure, find_structure
from neuralyst_xl.sheet.area.working_area import DRAWN_FLAGS
from neuralyst_xl.sheet.network.dataset import Dataset, read_groups
from neuralyst_xl.sheet.network.flags import out_of_time_order
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.other_columns import with_network_columns


def read_structure(network: SheetNetwork, dataset: Dataset) -> Structure:
    """For each of the dataset's rows, whatever their flags. Group By's groups replace any that are found."""
    frame = with_network_columns(dataset.frame, network)
    structure = find_structure(frame, has_lags=bool(network.settings.lookback))
    if not network.settings.group_by:
        return structure
    groups = with_groups(dataset.frame, network).groups
    return replace(structure, groups=groups, group_by=network.settings.group_by)


def with_groups(frame: Frame, network: SheetNetwork) -> Frame:
    """With the groups that Group By names. A row that is not scored is in the group -1."""
    is_scored = np.isin(frame.modes, SCORED_MODES)
    found = read_groups(network, frame.rows[is_scored])
    if found is None:
        return frame
    groups = np.full(len(frame), -1)
    groups[is_scored] = found
    return replace(frame, groups=groups)


def read_training_frame(network: SheetNetwork, dataset: Dataset, model: Model) -> Frame:
    """With the times or groups that an algorithm's own hold-outs must follow."""
    frame = with_network_columns(with_groups(dataset.frame_for(model), network), network)
    structured = with_structure(frame, network.settings)
    if _has_own_scattered_flags(network, frame) and not _repeats_most_cases(structured):
        return frame
    return structured


def _has_own_scattered_flags(network: SheetNetwork, frame: Frame) -> bool:
    """A user who flags TEST rows among the TRAIN rows asks for rows between the known ones, not beyond."""
    settings = network.settings
    is_open = settings.split == "Auto" and not settings.lookback and not settings.group_by
    return is_open and network.area.text_of(DRAWN_FLAGS) == "none" and out_of_time_order(frame.modes)


def _repeats_most_cases(frame: Frame) -> bool:
    """Folds that cut across such groups would reward learning each case by heart."""
    if frame.groups is None:
        return False
    groups = frame.groups[frame.is_train]
    return 2 * len(np.unique(groups)) <= len(groups)
