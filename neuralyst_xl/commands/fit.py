"""Fit: from a raw table to a trained network and its report, in one step."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from neuralyst_xl.analysis.cross_validation import (
    FEWEST_ROWS,
    FOLDS,
    MOST_ROWS_UNASKED,
    is_small,
    is_split_unfairly,
)
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import SET_UP_DIALOG, Button, Option, Takes, command
from neuralyst_xl.commands.report import REPORT, report_published
from neuralyst_xl.commands.reset import reset
from neuralyst_xl.commands.setup import SETUP_OPTIONS, setup
from neuralyst_xl.commands.steps.accounting import with_account
from neuralyst_xl.commands.steps.folds import run_folds
from neuralyst_xl.commands.steps.previous import is_trained
from neuralyst_xl.commands.train import EPOCHS_OPTION, train_and_publish
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.settings import AUTOMATIC
from neuralyst_xl.engine.training import STOPPED, TIMED_OUT
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.network.structure import read_structure


@command(
    "fit",
    *SETUP_OPTIONS,
    Option("all_rows", Takes.FLAG, "Score by cross-validation, and train on every row, holding none out."),
    EPOCHS_OPTION,
    Button("Fit", "Start", 10, "fit", dialog=SET_UP_DIALOG),
    imports=True,
    trains=True,
)
def fit(
    job: Job,
    settings: Mapping[str, object] | None = None,
    epochs: int | None = None,
    all_rows: bool = False,
    **options: Any,
) -> Result:
    """Set up, train, run and report in one step, with nothing to tune.

    It starts afresh, with the Automatic algorithm unless --set names another. Where the TEST rows are too
    few to judge by, it cross-validates too.
    """
    if all_rows:
        if options.get("test_share") or options.get("validate_share"):
            raise NeuralystError(
                "--all-rows holds no row out, so it takes no share.", "Leave out one of them."
            )
        options |= {"test_share": 0.0, "validate_share": 0.0, "resplit": True}
    prepared = setup(job, settings={"algorithm": AUTOMATIC, **(settings or {})}, **options)
    if is_trained(job.network()):
        reset(job)
        job.dataset = None  # It was read by the notation that the old weights recorded.
    trained = train_and_publish(job, epochs, {}, skip=REPORT)
    log = [line for line in trained.lines if line not in trained.verdict]  # The report's verdict knows more.
    trained = replace(trained, lines=log, verdict=(), headlines=())
    if options.get("test_share") == 0 and not options.get("validate_share") and job.dataset:
        all_rows |= FEWEST_ROWS <= len(job.dataset.rows) <= MOST_ROWS_UNASKED
    scored = Result() if trained["stopped"] in (STOPPED, TIMED_OUT) else _cross_validate(job, all_rows)
    return with_account(job, prepared + trained + scored) + Result([""]) + report_published(job)


def _cross_validate(job: Job, all_rows: bool) -> Result:
    assert job.published, "training has run the network"
    dataset, model = job.published.dataset, job.published.model
    if not all_rows and (len(dataset.rows) > MOST_ROWS_UNASKED or Mode.TEST not in dataset.modes):
        return Result()
    frame, structure = dataset.frame, read_structure(job.network(), dataset)
    if not (all_rows or is_small(frame, structure) or is_split_unfairly(frame, structure)):
        return Result()
    try:
        return run_folds(job, dataset, model, structure, FOLDS, quick=not all_rows)
    except NeuralystError as error:  # The trained network is not to be lost to it.
        return Result([f"It could not be cross-validated. {error.cause}"])
