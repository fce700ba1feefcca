"""Giving a network's rows their mode flags."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.steps.attach import add_own_columns
from neuralyst_xl.engine.arrays import Mask
from neuralyst_xl.engine.data import SCORED_MODES, Frame, FrameColumn, Mode, Modes
from neuralyst_xl.engine.holdout import TEST_SHARE, SplitPlan, plan_split
from neuralyst_xl.engine.settings import Affects
from neuralyst_xl.engine.splits import check_shares
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import HEAD
from neuralyst_xl.sheet.area.roles import IGNORE, TARGET, ColumnRole
from neuralyst_xl.sheet.area.working_area import DRAWN_FLAGS, MODE_HEADER, head_rows
from neuralyst_xl.sheet.cells.changes import WriteColumn
from neuralyst_xl.sheet.cells.grid import Rows
from neuralyst_xl.sheet.network import flags
from neuralyst_xl.sheet.network.column_guesses import guess_kind
from neuralyst_xl.sheet.network.dataset import read_column, read_groups
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.other_columns import with_network_columns
from neuralyst_xl.sheet.network.typed_cells import keep_flags
from neuralyst_xl.sheet.parsing.values import ParsedColumn
from neuralyst_xl.sheet.tables.modes import is_our_mode_header, read_modes


def modes_of(network: SheetNetwork) -> Modes:
    return read_modes(network.grid, network.table)[0]


def follow_settings(network: SheetNetwork, affected: Affects) -> list[str]:
    return (split_if_called_for(network, affected) or Result()).lines


def split_if_called_for(network: SheetNetwork, affected: Affects) -> Result | None:
    """Split again if the changed settings call for it. A window alone never replaces the user's flags."""
    if not affected & (Affects.SPLIT | Affects.TIME_ORDER) or not network.targets:
        return None
    modes = modes_of(network)
    unfit = network.settings.in_time_order and flags.out_of_time_order(modes)
    if Affects.SPLIT in affected or (unfit and _are_drawn(network, modes)):
        return split_rows(network, None, None, again=True)
    return None


def _are_drawn(network: SheetNetwork, modes: Modes) -> bool:
    """Whether the flags are still those that Set Up drew."""
    return flags.digest(modes) == network.area.text_of(DRAWN_FLAGS)


def split_rows(network: SheetNetwork, test: float | None, validate: float | None, *, again: bool) -> Result:
    """Flag the rows that have no flag and, `again`, those that have a split's. A share of None is kept."""
    table, (modes, errors) = network.table, read_modes(network.grid, network.table)
    if errors:
        raise NeuralystError.gathered(errors)
    kept = []
    if again and _are_users_data(network, modes):
        header = table.headers[table.mode_column or 0]
        _move_to_new_mode_column(network, header, modes)
        kept = [f'"{header}" is as it was. The new flags are in "{network.area.text_of(MODE_HEADER)}".']
    is_open = np.isin(modes, (Mode.NONE, *SCORED_MODES) if again else Mode.NONE)
    rows = table.rows[is_open]
    inputs = [_read(network, role, rows) for role in network.inputs]
    targets = [_read(network, role, rows) for role in network.targets]
    to_split, to_predict = _classify_rows(inputs, targets)
    test, validate, why = _choose_shares(
        modes, test, validate, _select(inputs, to_split), int(to_split.sum()), again
    )
    plan, drawn = _plan(network, inputs, targets, rows, to_split), modes[is_open]
    drawn[to_split] = plan.draw(network.settings.seed, test, validate)
    drawn[to_predict] = Mode.PREDICT
    new = modes.copy()
    new[is_open] = drawn
    are_ours = bool(kept) or _are_drawn(network, modes)
    kept += keep_flags(network, table.rows[modes != new], formulas_only=are_ours)
    _write(network, modes, new)
    counts = {mode.name: (new == mode).sum() for mode in (*SCORED_MODES, Mode.PREDICT)}
    listed = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    ignored = _ignore_group_names(network, inputs, plan)
    said = f"Flagged the rows: {listed} ({why or f'{plan.how}, because {plan.reason}'})."
    holds_out = np.isin(drawn, (Mode.VALIDATE, Mode.TEST)).any()
    chosen = plan.as_data() if holds_out else {"kind": "none", "why": why}
    return Result([*kept, *ignored, said], {"split": chosen})


def _plan(
    network: SheetNetwork,
    inputs: Sequence[ParsedColumn],
    targets: Sequence[ParsedColumn],
    rows: Rows,
    to_split: Mask,
) -> SplitPlan:
    named_inputs, named_targets = (
        [FrameColumn(role.header, cells.kind, cells.values) for role, cells in zip(*pair, strict=True)]
        for pair in ((network.inputs, inputs), (network.targets, targets))
    )
    frame = replace(Frame.of(named_inputs, named_targets), rows=rows)[to_split]
    frame = replace(with_network_columns(frame, network), groups=read_groups(network, frame.rows))
    return plan_split(frame, network.settings)


def _are_users_data(network: SheetNetwork, modes: Modes) -> bool:
    """Flags that the user made, under a header of their own, may be a record of something else too."""
    header = network.table.headers.get(network.table.mode_column or 0, "MODE")
    are_typed = np.isin(modes, SCORED_MODES).any() and not _are_drawn(network, modes)
    return bool(are_typed) and not is_our_mode_header(header)


def _move_to_new_mode_column(network: SheetNetwork, old_header: str, modes: Modes) -> None:
    """The flags are copied to a column of ours, and the old one is ignored."""
    network.set_table(replace(network.table, mode_column=None))
    add_own_columns(network, [*network.roles, ColumnRole(old_header, IGNORE)])
    _write(network, np.zeros_like(modes), modes)


def _ignore_group_names(network: SheetNetwork, inputs: Sequence[ParsedColumn], plan: SplitPlan) -> list[str]:
    """Training never sees a held-out group's name, so as an input it would leave the group no output."""
    grouping = [network.table.column_named(header) for header in plan.group_by]
    for role, reading in zip(network.inputs, inputs, strict=True):
        are_names = _are_names(reading) if network.settings.group_by else reading.kind.holds_strings
        if [network.column_of(role)] == grouping and len(inputs) > 1 and are_names:
            network.set_roles(replace(each, role=IGNORE) if each == role else each for each in network.roles)
            return [f'Ignored "{role.header}": it names the groups.']
    return []


def _select(columns: Sequence[ParsedColumn], rows: Mask) -> list[FrameColumn]:
    return [FrameColumn("", column.kind, column.values[rows]) for column in columns]


def _are_names(column: ParsedColumn) -> bool:
    """Strings, or numbers that only count the groups off."""
    return column.kind.holds_strings or bool((np.diff(np.unique(column.values)) == 1).all())


def _classify_rows(inputs: Sequence[ParsedColumn], targets: Sequence[ParsedColumn]) -> tuple[Mask, Mask]:
    """The rows that have targets, and the rows that ask for them. Notes are neither."""
    has_targets = np.logical_and.reduce([reading.bad | ~reading.gaps for reading in targets])
    filled = sum((~reading.gaps for reading in inputs), np.zeros(len(has_targets), np.int32))
    bad = sum((reading.bad for reading in inputs), np.zeros(len(has_targets), np.int32))
    is_note = np.logical_or.reduce([reading.bad for reading in targets]) & (filled + bad == 0) & bool(inputs)
    asks = (filled == len(inputs)) | ((filled > 1) & (2 * filled >= len(inputs)))
    return has_targets & ~is_note, ~has_targets & asks


def _read(network: SheetNetwork, role: ColumnRole, rows: Rows) -> ParsedColumn:
    column = network.column_of(role)
    kind = role.kind or guess_kind(network.grid, network.table, column, rows, role.role == TARGET)
    return read_column(network.book, network.table, column, rows, kind)


def _choose_shares(
    modes: Modes,
    test: float | None,
    validate: float | None,
    inputs: list[FrameColumn],
    count: int,
    again: bool,
) -> tuple[float, float, str]:
    """The TEST and VALIDATE shares, and the reason if no row is held out."""
    had = {mode: int((modes == mode).sum()) for mode in SCORED_MODES}
    total, why = max(sum(had.values()), 1), ""
    if test is None and had[Mode.TEST]:
        test, why = (had[Mode.TEST] / total, "") if again else (0.0, "beside your TEST rows")
    elif test is None and count < flags.FEWEST_TO_SPLIT:
        test, why = 0.0, f"none is held out of a table of under {flags.FEWEST_TO_SPLIT} rows"
    elif test is None and flags.is_truth_table(inputs):
        test, why = 0.0, "none is held out of a full truth table"
    test = TEST_SHARE if test is None else test
    if validate is None:
        validate = had[Mode.VALIDATE] / total if again else 0.0
    check_shares(test, validate)
    if not (test or validate or why):
        why = "none is held out"
    return test, validate, why


def _write(network: SheetNetwork, old: Modes, new: Modes) -> None:
    table, changed = network.table, old != new
    names = np.array([mode.name for mode in Mode], object)[new[changed]].tolist()
    if names:
        network.book.apply([WriteColumn(table.sheet, table.mode_column or 0, table.rows[changed], names)])
    network.update({HEAD: head_rows(network.area.text_of(MODE_HEADER), flags.digest(new))})
