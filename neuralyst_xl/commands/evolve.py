"""Run Genetic Supervisor."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.settings import SET_OPTION, change_settings, write_settings
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.commands.steps.previous import PREVIOUS, copy_area, is_trained
from neuralyst_xl.commands.steps.publish import check_results_fit, publish, store_result
from neuralyst_xl.engine.algorithms.backpropagation import weight_count
from neuralyst_xl.engine.algorithms.backpropagation.genetic.candidates import Candidate, neuron_limits
from neuralyst_xl.engine.algorithms.backpropagation.genetic.fitness import BY_EPOCHS, Search, Trial
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.model import Model, check_size
from neuralyst_xl.engine.pipeline import name_target_errors, select_training_data
from neuralyst_xl.engine.settings import BACKPROPAGATION, find_setting
from neuralyst_xl.engine.training import TrainingResult
from neuralyst_xl.errors import Cancelled, NeuralystError
from neuralyst_xl.sheet.area.blocks import COLUMNS, SETTINGS
from neuralyst_xl.sheet.area.roles import IGNORE, INPUT
from neuralyst_xl.sheet.area.settings import setting_error
from neuralyst_xl.sheet.area.working_area import WorkingArea
from neuralyst_xl.sheet.network.checks import check_order, design_model, locate_errors
from neuralyst_xl.sheet.network.dataset import Dataset, read_dataset
from neuralyst_xl.sheet.network.evaluation import evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.staleness import find_changes
from neuralyst_xl.sheet.network.structure import read_training_frame
from neuralyst_xl.sheet.parsing.keys import header_key
from neuralyst_xl.views.leaderboard import draw_leaderboard, read_dropped_inputs
from neuralyst_xl.wording import format_count, format_figure

LEADERBOARD = Derived("Leaderboard", "Leaderboard", retire=None)
_SWITCH = f"algorithm={BACKPROPAGATION}"
_QUESTION = "A better network will replace the trained one. Undo Reset can bring it back. Go on?"


@command(
    "evolve",
    SET_OPTION,
    Option("jobs", Takes.WHOLE_NUMBER, "How many cores to use. The default is all of them."),
    Option("scheduler", Takes.TEXT, "Search on the Dask cluster whose scheduler has this address."),
    Button("Run Genetic Supervisor", "Network", 25, "evolve"),
    trains=True,
)
def evolve(
    job: Job,
    settings: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Search for better inputs, layers and parameters, and train the winner.

    The winner replaces the network only if it beats the network's own settings. Trained weights are first
    copied to a sheet of their own, from which `undo` brings them back.
    """
    from neuralyst_xl.engine.algorithms.backpropagation.genetic.supervisor import supervise  # Imports numba.

    network, changed = change_settings(job, settings or {})
    _check(network)
    offered = _with_inputs(network, [*_inputs(network), *_find_dropped(network)])
    dataset = read_dataset(offered)
    full_model = design_model(offered, dataset)
    _check_limits(network, full_model)
    trained = _trained_model(network)
    check_order(network, dataset, trained or full_model)
    frame, stored = (
        read_training_frame(offered, dataset, full_model),
        Candidate.of(full_model, _inputs(network)),
    )
    with locate_errors(network, dataset):
        data, _ = select_training_data(full_model, frame)
    if is_trained(network) and not job.confirm(_QUESTION):
        raise Cancelled
    scores = evaluate(network, dataset).scores(Mode.TRAIN) if trained else None
    wrong = scores[0].wrong if scores else None
    started = time.perf_counter()
    with locate_errors(network, dataset), name_target_errors(frame, data.train.rows):
        found, result = supervise(
            full_model, data, stored, job.watcher, wrong=wrong, jobs=jobs, scheduler=scheduler
        )
    seconds = time.perf_counter() - started
    if result:
        result = replace(result, model=replace(result.model, timeline=full_model.timeline))
        _install(network, dataset, found.winner.candidate, result)
    ran = publish(job, network) if result or trained else Result()
    told = _report(offered, found, result, seconds)
    return changed + told + ran + replace(told, lines=[])


def _check(network: SheetNetwork) -> None:
    """What would refuse the results is asked now, so that no search is lost to it."""
    settings = network.settings
    if settings.algorithm != BACKPROPAGATION:
        cause = f"The Genetic Supervisor tunes {BACKPROPAGATION}, but the Algorithm is {settings.algorithm}."
        cure = f"Choose {BACKPROPAGATION} in Set Network Parameters (neuralyst evolve BOOK --set {_SWITCH})."
        raise setting_error(network.area[SETTINGS], "Algorithm", cause, cure)
    if settings.fitness == BY_EPOCHS and not settings.error_limit:
        cause = f"Fitness is {BY_EPOCHS}, which counts the epochs to the Error Limit, but none is set."
        raise setting_error(network.area[SETTINGS], "Error Limit", cause, "Set one, such as 0.05.")
    check_results_fit(network)


def _check_limits(network: SheetNetwork, full_model: Model) -> None:
    largest = replace(full_model, hidden=neuron_limits(full_model.settings))
    try:
        check_size(len(full_model.inputs), weight_count(largest))
    except NeuralystError as error:
        cure = "Lower the Neuron Limits."
        raise setting_error(network.area[SETTINGS], "Neuron Limits", error.cause, cure) from None


def _inputs(network: SheetNetwork) -> list[str]:
    return [role.header for role in network.inputs]


def _find_dropped(network: SheetNetwork) -> list[str]:
    sheet = LEADERBOARD.sheet_of(network)
    listed = set(map(header_key, read_dropped_inputs(network.book.read(sheet)) if sheet else ()))
    ignored = (role.header for role in network.roles if role.role == IGNORE)
    return [header for header in ignored if header_key(header) in listed and network.find_column(header)]


def _with_inputs(network: SheetNetwork, headers: Sequence[str]) -> SheetNetwork:
    """A view of the network with these inputs and no others. The workbook is not changed."""
    block = network.area[COLUMNS]
    rows = [list(row) for row in block.rows]
    for role in network.roles:
        if role.role in (INPUT, IGNORE):
            rows[role.index][1] = INPUT if role.header in headers else IGNORE
    return replace(network, area=WorkingArea({**network.area.blocks, COLUMNS: replace(block, rows=rows)}))


def _trained_model(network: SheetNetwork) -> Model | None:
    """The stored model, if it is trained and still fits the sheet."""
    model = network.record.model if network.record else None
    return model if model and model.epochs and not any(find_changes(network, model)) else None


def _install(network: SheetNetwork, dataset: Dataset, winner: Candidate, result: TrainingResult) -> None:
    if is_trained(network):
        copy_area(network)
    network.set_roles(_with_inputs(network, winner.inputs).roles)
    write_settings(network, winner.settings)
    store_result(network, dataset, result)


def _report(offered: SheetNetwork, found: Search, result: TrainingResult | None, seconds: float) -> Result:
    done, wanted = len(found.generations), offered.settings.generations
    data: dict[str, Any] = {"replaced": bool(result), "generations": done, "candidates": len(found.ranked)}
    data |= {"epochs": result.epochs if result else 0, "seconds": seconds}
    if not done:
        return Result(["The search was stopped within its first generation. The network is as it was."], data)
    best, sheet, verdict = found.winner, LEADERBOARD.claim(offered), _word_verdict(found, result)
    used = (best if result else found.stored).candidate.inputs
    dropped = [name for name in _inputs(offered) if name not in used]
    offered.book.apply(draw_leaderboard(sheet, found, verdict, dropped))
    tried = f"Tried {format_count(len(found.ranked), 'candidate')} in {format_count(done, 'generation')}"
    if done < wanted:
        tried += f" of {wanted:,} before it was stopped"
    lines = [
        f"{tried}, in {seconds:.1f} s.",
        verdict,
        *(_describe_changes(offered, best.candidate, result, dropped) if result else ()),
        f'The best candidates are on the sheet "{sheet}".',
    ]
    data |= {"winner": _trial_data(best), "stored": _trial_data(found.stored), "dropped": dropped}
    return Result(lines, data | {"sheet": sheet}, sheet, result.history if result else ())


def _word_verdict(found: Search, result: TrainingResult | None) -> str:
    best, stored = found.ranked[0], found.stored
    if found.winner is stored:
        why = (
            "The best candidate lost a rematch on other rows to"
            if found.lost_rematch
            else "No candidate beat"
        )
        return f"{why} the network's own settings, so the network {'keeps them' if result else 'stays'}."
    if not result:
        return "The winner's own training ended short of the trained network, which is as it was."
    if not math.isfinite(best.fitness):
        return "No candidate reached the Error Limit. The winner is the one that came nearest."
    earlier = f"had {format_figure(stored.fitness)}" if math.isfinite(stored.fitness) else "failed"
    fitness = format_figure(best.fitness)
    return f"The winner's fitness is {fitness}; the earlier settings {earlier}. Lower is better."


def _describe_changes(
    network: SheetNetwork, winner: Candidate, result: TrainingResult, dropped: Sequence[str]
) -> Iterator[str]:
    settings = map(find_setting, winner.settings)
    yield f"It has {', '.join(f'{s.label} {s.text(result.model.settings)}' for s in settings)}."
    if dropped:
        yield f"It does without {', '.join(dropped)}, now set to Ignore."
    yield f"It trained for {format_count(result.epochs, 'epoch')}, and stopped because {result.reason}."
    if is_trained(network):
        yield f'The old weights are on "{PREVIOUS.sheet_of(network)}"; Undo Reset brings them back.'


def _trial_data(trial: Trial) -> dict[str, Any]:
    return asdict(trial.candidate) | {"fitness": trial.fitness if math.isfinite(trial.fitness) else None}
