"""Find Best Settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from neuralyst_xl.analysis.levels import NO_SYMBOL, read_level
from neuralyst_xl.analysis.optimise import Answer, Goal, Problem, find_best
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import BEST_SETTINGS_DIALOG, Button, Option, Takes, command
from neuralyst_xl.commands.steps.requests import SheetRequest, follow_request, record_request
from neuralyst_xl.commands.steps.summary import warn_of_no_skill
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.goals import NetworkColumns, parse_problem
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.reasons import word_value
from neuralyst_xl.sheet.parsing.keys import symbol_cell
from neuralyst_xl.views.best_settings import draw_best_settings
from neuralyst_xl.wording import format_figure, join_first, join_quoted

_AIM_TOLERANCE = 0.01  # Of the column's range.
_UNUSUAL = "No TRAIN row is like these answers, because of the fixed values. Trust them less."


def _draw(network: SheetNetwork, evaluation: Evaluation, sheet: str, request: SheetRequest) -> Result:
    columns = NetworkColumns(evaluation)
    problem = parse_problem(columns, request)
    answers = find_best(evaluation, evaluation.dataset.frame_for(evaluation.model), problem)
    best = answers[0]
    if best.breached:
        raise _describe_breach(columns, best)
    cautions = warn_of_no_skill(evaluation)
    cautions += [_word_miss(columns, best, goal) for goal in problem.goals if _misses(columns, best, goal)]
    cautions += _warn_of_near_limits(columns, best, problem)
    cautions += [_UNUSUAL] if any(answer.is_unusual for answer in answers) else []
    asked = _word_problem(columns, problem)
    drawing = draw_best_settings(sheet, evaluation, asked, answers, cautions)
    network.book.apply([*drawing, *record_request(sheet, request)])
    rows = [int(evaluation.dataset.rows[answer.nearest]) for answer in answers]
    lines = [
        f"{number}. {_word_inputs(columns, answer)} gives {_word_outputs(columns, answer)}. "
        f"Nearest row: {row}."
        for number, (answer, row) in enumerate(zip(answers, rows, strict=True), 1)
    ]
    data = [
        _as_data(columns, answer) | {"nearest_row": row} for answer, row in zip(answers, rows, strict=True)
    ]
    ending = f'These are predictions, so try one before you rely on it. They are on the sheet "{sheet}".'
    return Result(
        [asked, *lines, *cautions, ending], {"sheet": sheet, "best": data, "warnings": cautions}, sheet
    )


BEST_SETTINGS = follow_request("Best", "Best settings", "Find Best Settings", _draw)


@command(
    "optimise",
    Option(
        "maximise",
        Takes.PHRASES,
        "A target or input to make as high as it can be, or a symbol to make likely, as in Grade=Pass.",
        ("--maximise", "--maximize"),
    ),
    Option("minimise", Takes.PHRASES, "One to make as low as it can be.", ("--minimise", "--minimize")),
    Option("aim", Takes.PHRASES, "A value to come near, as in Strength=40."),
    Option(
        "limit", Takes.PHRASES, 'A limit on a target or an input, as in "Impurity<=1.2" or "20<=Time<=60".'
    ),
    Option("fix", Takes.PHRASES, "An input that is not to change, as in Catalyst=B."),
    Button("Find Best Settings", "Use", 12, "optimise", dialog=BEST_SETTINGS_DIALOG),
)
def optimise(
    job: Job,
    maximise: Sequence[str] = (),
    minimise: Sequence[str] = (),
    aim: Sequence[str] = (),
    limit: Sequence[str] = (),
    fix: Sequence[str] = (),
) -> Result:
    """Find the inputs that give the highest, the lowest or a wanted output, within your limits.

    It stays among the rows that were trained on, and gives a few answers that differ clearly, each with its
    interval and the nearest real row. It may also be spelled optimize.
    """
    network = job.network()
    request = {"maximise": maximise, "minimise": minimise, "aim": aim, "limit": limit, "fix": fix}
    return _draw(network, evaluate(network), BEST_SETTINGS.claim(network), request)


def _read(columns: NetworkColumns, answer: Answer, name: str) -> float | str:
    if name in answer.inputs:
        return answer.inputs[name]
    target, value = (
        columns.targets[name],
        float(answer.predictions[list(columns.targets).index(name)].values[0]),
    )
    return target.symbols[int(value)] if target.is_symbol else value


def _word(columns: NetworkColumns, name: str, value: float | str) -> str:
    column = columns.columns[name]
    if isinstance(value, str) or name in columns.inputs:
        return word_value(column, value)
    return word_value(column, round(value)) if column.is_date else format_figure(value)


def _word_inputs(columns: NetworkColumns, answer: Answer) -> str:
    return join_first([f"{name} {_word(columns, name, value)}" for name, value in answer.inputs.items()])


def _word_outputs(columns: NetworkColumns, answer: Answer) -> str:
    parts = []
    for name, prediction in zip(columns.targets, answer.predictions, strict=True):
        parts.append(f"{name} {_word(columns, name, _read(columns, answer, name))}")
        if prediction.low is not None and prediction.high is not None:
            ends = (_word(columns, name, float(end[0])) for end in (prediction.low, prediction.high))
            parts[-1] += f" (90%: {' to '.join(ends)})"
        elif prediction.probabilities is not None:
            parts[-1] += f" (chance {read_level(prediction, int(prediction.values[0]))[0]:.0%})"
    return join_first(parts)


def _word_problem(columns: NetworkColumns, problem: Problem) -> str:
    def word_goal(goal: Goal) -> str:
        if not goal.direction:
            return f"{goal.name} near {_word(columns, goal.name, goal.aim)}"
        extreme = "highest" if goal.direction > 0 else "lowest"
        if goal.symbol == NO_SYMBOL:
            return f"the {extreme} {goal.name}"
        return f"the {extreme} chance that {goal.name} is {columns.targets[goal.name].symbols[goal.symbol]}"

    terms = [*dict.fromkeys(limit.text for limit in problem.limits)]
    terms += [f"{name} fixed at {_word(columns, name, value)}" for name, value in problem.fixed.items()]
    given = f", with {' and '.join(terms)}" if terms else ""
    return f"For {' and '.join(map(word_goal, problem.goals))}{given}:"


def _misses(columns: NetworkColumns, answer: Answer, goal: Goal) -> bool:
    if goal.direction:
        return False
    low, high = columns.measure_range(goal.name)
    return abs(float(_read(columns, answer, goal.name)) - goal.aim) > _AIM_TOLERANCE * (high - low)


def _word_miss(columns: NetworkColumns, answer: Answer, goal: Goal) -> str:
    aim, reached = (_word(columns, goal.name, v) for v in (goal.aim, _read(columns, answer, goal.name)))
    return f"The aim of {goal.name} {aim} is not reached. The nearest that was found is {reached}."


def _warn_of_near_limits(columns: NetworkColumns, answer: Answer, problem: Problem) -> list[str]:
    """The best answer often lies on a limit, where a real run is as likely to break it as not."""
    predictions = dict(zip(columns.targets, answer.predictions, strict=True))
    near = dict.fromkeys(
        limit.text
        for limit in problem.limits
        if (each := predictions.get(limit.name))
        and each.low is not None
        and each.high is not None
        and not limit.low <= each.low[0] <= each.high[0] <= limit.high
    )
    cure = "If that must not happen, ask for a tighter limit."
    return (
        [f"Answer 1 may break {join_quoted(list(near))}: its 90% interval goes beyond. {cure}"]
        if near
        else []
    )


def _describe_breach(columns: NetworkColumns, answer: Answer) -> NeuralystError:
    texts = list(dict.fromkeys(limit.text for limit in answer.breached))
    names = dict.fromkeys(limit.name for limit in answer.breached)
    reached = " and ".join(f"{name} {_word(columns, name, _read(columns, answer, name))}" for name in names)
    return NeuralystError(
        f"Among settings like the TRAIN rows, none was found that meets {join_quoted(texts)}. "
        f"The nearest has {reached}, at {_word_inputs(columns, answer)}.",
        "Loosen a limit, free a fixed input, or train on rows that go further.",
    )


def _as_data(columns: NetworkColumns, answer: Answer) -> dict[str, Any]:
    def as_json(name: str) -> Any:
        value, column = _read(columns, answer, name), columns.columns[name]
        if isinstance(value, str):
            return symbol_cell(value)
        if column.is_date:
            return _word(columns, name, value)
        return int(value) if name in answer.inputs and value.is_integer() else value

    predictions = dict(zip(columns.targets, answer.predictions, strict=True))
    return {
        "inputs": {name: as_json(name) for name in answer.inputs},
        "outputs": {name: as_json(name) for name in predictions},
        "intervals": {
            name: [float(each.low[0]), float(each.high[0])]
            for name, each in predictions.items()
            if each.low is not None and each.high is not None
        },
        "probabilities": {
            name: dict(zip(columns.targets[name].symbols, each.probabilities[0].tolist(), strict=True))
            for name, each in predictions.items()
            if each.probabilities is not None
        },
    }
