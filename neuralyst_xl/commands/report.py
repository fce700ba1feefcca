"""Report, Plot Training Error and Histogram Weights."""

from __future__ import annotations

from dataclasses import replace

from neuralyst_xl.analysis.data import build_report_data
from neuralyst_xl.analysis.findings import Findings, examine
from neuralyst_xl.commands.job import Job, Result
from neuralyst_xl.commands.registry import Button, Option, Takes, command
from neuralyst_xl.commands.steps.derived import Derived
from neuralyst_xl.commands.steps.folds import OUT_OF_DATE, has_cross_validation, read_cross_validation
from neuralyst_xl.commands.steps.publish import publish
from neuralyst_xl.engine.encoding.columns import match_key
from neuralyst_xl.errors import NeuralystError
from neuralyst_xl.sheet.area.blocks import HISTORY
from neuralyst_xl.sheet.area.statistics import read_history
from neuralyst_xl.sheet.network.evaluation import Evaluation, evaluate
from neuralyst_xl.sheet.network.network import SheetNetwork
from neuralyst_xl.sheet.network.structure import read_structure
from neuralyst_xl.views.report import plots
from neuralyst_xl.views.report.layout import draw_chart_sheet, draw_report


def _draw_report(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> Findings:
    dataset, history = evaluation.dataset, read_history(network.area[HISTORY])
    structure = read_structure(network, dataset)
    folded = read_cross_validation(network, evaluation, structure)
    findings = examine(
        build_report_data(
            evaluation, dataset.frame_for(evaluation.model), structure, history, evaluation.withheld, folded
        )
    )
    if has_cross_validation(network) and not folded:
        findings = replace(findings, cautions=[*findings.cautions, OUT_OF_DATE])
    job.book.apply(draw_report(sheet, findings, network.table.sheet))
    return findings


def _refresh_report(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    _draw_report(job, network, evaluation, sheet)


def _draw_error(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    history = read_history(network.area[HISTORY])
    if not history:
        raise NeuralystError("There is no training error to plot yet.", "Use Train Network first.")
    job.book.apply(draw_chart_sheet(sheet, plots.plot_training_error(history), evaluation.model))


def _draw_weights(job: Job, network: SheetNetwork, evaluation: Evaluation, sheet: str) -> None:
    model = evaluation.model
    job.book.apply(draw_chart_sheet(sheet, plots.plot_weights(model.weights, bins=36), model))


REPORT = Derived("Report", "Report", _refresh_report)
_CHARTS = {
    "error": (Derived("Error", "Training error", _draw_error), _draw_error),
    "weights": (Derived("Histogram", "Weight histogram", _draw_weights), _draw_weights),
}


@command(
    "report",
    Option(
        "only",
        Takes.TEXT,
        "Make just one chart, on a sheet of its own: error or weights.",
        choices=tuple(_CHARTS),
    ),
    Button("Report", "Results", 10, "report"),
    Button(
        "Plot Training Error",
        "Results",
        20,
        "error",
        "Chart the error as training went on.",
        {"only": "error"},
    ),
    Button(
        "Histogram Weights",
        "Results",
        30,
        "histogram",
        "Chart how the weights are spread.",
        {"only": "weights"},
    ),
    batch=True,
)
def report(job: Job, only: str | None = None) -> Result:
    """Say on one sheet whether to trust the network: a verdict, scores, charts, and the inputs that matter.

    It runs the network first. A second report replaces the first, and Train and Run keep it current.
    """
    if only is not None and match_key(only) not in _CHARTS:
        raise NeuralystError(f'There is no chart called "{only}".', "Ask for error or weights.")
    network = job.network()
    if only:
        evaluation = evaluate(network)
        kind, draw = _CHARTS[match_key(only)]
        sheet = kind.claim(network)
        draw(job, network, evaluation, sheet)
        return Result([f'The chart is on the sheet "{sheet}".'], {"sheet": sheet}, sheet)
    publish(job, network, skip=REPORT)
    return report_published(job)


def report_published(job: Job) -> Result:
    """The report, for a network whose outputs are already current."""
    network = job.network()
    evaluation = job.published or evaluate(network)
    sheet = REPORT.claim(network)
    findings = _draw_report(job, network, evaluation, sheet)
    verdict = findings.verdict
    lines = [
        *verdict.headlines,
        *verdict.reasons,
        *findings.cautions,
        f'The report is on the sheet "{sheet}".',
    ]
    data = {"report": {"sheet": sheet} | findings.as_data()}
    return Result(lines, data, sheet, verdict=tuple(lines), headlines=tuple(verdict.headlines))
