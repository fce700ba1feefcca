"""Storing weights, and bringing up to date or withdrawing all that follows from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.steps.derived import Derived, refresh_all, retire_all
from neuralyst_xl.commands.steps.folds import OUT_OF_DATE, has_cross_validation, read_cross_validation
from neuralyst_xl.commands.steps.previous import is_trained
from neuralyst_xl.commands.steps.summary import summarise
from neuralyst_xl.engine.data import SCORED_MODES, Mode
from neuralyst_xl.engine.digests import HoldoutDigests
from neuralyst_xl.engine.encoding.rows import encode_rows
from neuralyst_xl.engine.model import Model
from neuralyst_xl.engine.series.order import OrderDigests
from neuralyst_xl.engine.training import TrainingResult
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import HISTORY, RECORD, STATISTICS, WEIGHTS
from neuralyst_xl.sheet.area.record import Record, record_rows, weight_rows
from neuralyst_xl.sheet.area.statistics import (
    build_history_rows,
    build_score_rows,
    list_training_facts,
    read_facts,
    read_history,
)
from neuralyst_xl.sheet.area.working_area import BlockRows, check_room
from neuralyst_xl.sheet.network.dataset import Dataset
from neuralyst_xl.sheet.network.evaluation import WITHHELD, Evaluation, evaluate, update_holdout
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.outputs import empty_outputs, write_outputs
from neuralyst_xl.sheet.network.own_columns import own_columns
from neuralyst_xl.sheet.network.scaling_rows import fill_in, find_data_rows
from neuralyst_xl.views.calculator.live_sheet import describe_typed_cells


def check_results_fit(network: SheetNetwork) -> None:
    """What would refuse the results is asked first, so that no training is lost to it."""
    for sheet in (network.table.sheet, network.area.sheet):
        if network.book.read(sheet).protected:
            raise NeuralystError(f'The sheet "{sheet}" is protected.', "Use Review > Unprotect Sheet.")
    if network.saved:
        check_room(network.book, network.saved)
    own_columns(network.book, network.table, network.roles)


def store_result(
    network: SheetNetwork, dataset: Dataset, result: TrainingResult, epochs_before: int = 0
) -> None:
    # A stop within the first epoch has still moved the weights.
    learned = replace(result.model.rounded(), epochs=max(result.model.epochs, 1))
    encoded = encode_rows(learned, dataset.frame_for(learned))
    holdout = update_holdout(network, encoded) if epochs_before else None
    holdout = holdout or HoldoutDigests.of(encoded.train_hashes, encoded.test_hashes)
    order = OrderDigests.of(encoded.hashes) if learned.settings.lookback else None
    earlier = read_history(network.area[HISTORY]) if epochs_before else []
    history = build_history_rows(earlier, result.history, epochs_before)
    shown = {STATISTICS: list_training_facts(result), HISTORY: history}
    store_model(network, dataset, learned, Record(learned, holdout, order), shown)


def store_model(
    network: SheetNetwork, dataset: Dataset, model: Model, record: Record | None, shown: BlockRows
) -> None:
    """Write a model's encodings into the SYMBOL, MIN and MAX rows, and its record into the working area."""
    show_encodings(network, dataset.scaling_rows, model)
    stored: BlockRows = (
        {RECORD: record_rows(record), WEIGHTS: weight_rows(model)} if record else {RECORD: [], WEIGHTS: []}
    )
    network.update({**stored, **shown})


def show_encodings(network: SheetNetwork, scaling_rows: Mapping[Mode, int], model: Model) -> None:
    """Fill those SYMBOL, MIN and MAX cells that are not the user's."""
    roles, changes = fill_in(network, scaling_rows, model.encodings)
    network.book.apply(changes)
    network.set_roles(roles)


def withdraw(job: Job, network: SheetNetwork, why: str) -> list[str]:
    """Remove what followed from weights that are gone. Gives lines about the user's cells, which stay."""
    lines = empty_outputs(network, find_data_rows(network.grid, network.table)) + describe_typed_cells(
        network
    )
    job.published = None
    retire_all(job, network, why)
    return lines


def rescore(job: Job, network: SheetNetwork) -> Result:
    """After flags have changed, so that no score is left standing for the old ones."""
    if not is_trained(network):
        return Result()
    try:
        return replace(publish(job, network, job.dataset), show=None)
    except NeuralystError:  # Train and Run will say why.
        network.update({STATISTICS: read_facts(network.area[STATISTICS])})
        retire_all(job, network, "the rows' flags have changed. Train Network brings this sheet back.")
        return Result()


def publish(
    job: Job,
    network: SheetNetwork,
    dataset: Dataset | None = None,
    *,
    skip: Derived | None = None,
    evaluation: Evaluation | None = None,
) -> Result:
    """Bring up to date all that follows from the weights: outputs, statistics and derived sheets.

    `skip` is a sheet that the command will draw itself, and `evaluation` one that it has made already.
    """
    evaluation = evaluation or evaluate(network, dataset)
    scores = {mode: evaluation.scores(mode) for mode in SCORED_MODES}
    kept = write_outputs(network, evaluation) + describe_typed_cells(network)
    statistics = [
        *read_facts(network.area[STATISTICS]),
        *build_score_rows(scores, WITHHELD if evaluation.withheld else ""),
    ]
    network.update({STATISTICS: statistics})
    if has_cross_validation(network) and not read_cross_validation(network, evaluation):
        kept.append(OUT_OF_DATE)
    job.dataset, job.published = evaluation.dataset, evaluation
    trained = {"epochs": 0, "seconds": 0.0, "total_epochs": evaluation.model.epochs}
    return (
        Result([], trained)
        + summarise(evaluation, scores)
        + Result(kept + refresh_all(job, network, evaluation, skip))
    )
