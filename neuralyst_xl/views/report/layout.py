"""The report's sections, in the order in which a reader needs them."""

from __future__ import annotations

import numpy as np

from neuralyst_xl.analysis.evidence import Evidence
from neuralyst_xl.analysis.findings import Findings, TargetFindings
from neuralyst_xl.analysis.grading import Grade
from neuralyst_xl.analysis.importance import Ranking
from neuralyst_xl.engine.data import Mode
from neuralyst_xl.engine.graph import group_by_column
from neuralyst_xl.engine.metrics import ScoredPredictions
from neuralyst_xl.engine.model import Model
from neuralyst_xl.sheet.cells import styles
from neuralyst_xl.sheet.cells.address import column_letters
from neuralyst_xl.sheet.cells.changes import Change
from neuralyst_xl.sheet.cells.styles import BAD, BODY, GOOD, MIXED, NOTE
from neuralyst_xl.views.charts import Plot
from neuralyst_xl.views.page import CHART_ROWS, COLUMNS, LEFT, RIGHT, TITLE, WHOLE, Page
from neuralyst_xl.views.report import decisions, plots, tables
from neuralyst_xl.views.surface import add_interaction
from neuralyst_xl.wording import format_count, join_names, shorten

_TARGETS_IN_DETAIL = 8
_RANKED_ON_THE_PAGE = 15
_CURVE_ROWS = 12


def draw_report(sheet: str, findings: Findings, data_sheet: str) -> list[Change]:
    page, report_data = Page(sheet, is_document=True), findings.report_data
    _add_opening(page, findings, data_sheet)
    for index, found in enumerate(findings.targets):
        of = f" for {shorten(found.comparison.target.name)}" if len(findings.targets) > 1 else ""
        if found.assessment.estimates:
            page.add_heading(f"Key scores{of}")
            page.advance(tables.put_key_scores(page, found.assessment.estimates))
        if index < _TARGETS_IN_DETAIL and findings.evidence.has_output.any():
            _add_outputs(page, findings, index, of)
        page.add_heading(f"Scores{of}", "" if index else _explain_scores(found.assessment.network))
        page.advance(tables.put_scores(page, _name_scores(findings.evidence, found)))
        if index < _TARGETS_IN_DETAIL:
            _add_inputs(page, findings.shuffled, found, of)
    if findings.interaction:
        add_interaction(page, findings.interaction[1])
    page.add_heading("Training")
    errors = [plots.plot_training_error(report_data.history)] if report_data.history else []
    page.add_plots([*errors, plots.plot_weights(report_data.model.weights, bins=18)])
    _add_small_print(page, findings)
    return page.list_changes()


def draw_chart_sheet(sheet: str, plot: Plot, model: Model) -> list[Change]:
    """One chart on a sheet of its own."""
    page = Page(sheet, is_document=True)
    page.add_line(plot.title, styles.TITLE, 26)
    page.add_paragraph(_describe_model(model), NOTE)
    page.advance()
    page.add_plots([plot], rows=24)
    return page.list_changes()


def _describe_model(model: Model) -> str:
    hidden = f"{' + '.join(map(str, model.hidden))} hidden neurons" if model.hidden else "no hidden layer"
    inputs = format_count(len(group_by_column(model.inputs)), "input column")
    weights = format_count(len(model.weights), "weight")
    return f"{model.settings.algorithm}  ·  {inputs}  ·  {hidden}  ·  {weights}"


def _add_opening(page: Page, findings: Findings, data_sheet: str) -> None:
    model, verdict = findings.report_data.model, findings.verdict
    names = join_names([target.name for target in model.targets], 2)
    page.add_line(shorten(f"Network report: {names}", 60), TITLE, 28)
    page.add_paragraph(f'Sheet "{data_sheet}"  ·  {_describe_model(model)}', NOTE)
    has_leak = any(found.assessment.leaks for found in findings.targets)
    is_good = set(verdict.grades) == {Grade.LEARNED} and not has_leak
    tone = BAD if set(verdict.grades) == {Grade.NOTHING} else GOOD if is_good else MIXED
    page.add_verdict(verdict.headlines, verdict.reasons, tone)
    page.add_cautions(findings.cautions, (BAD if has_leak else MIXED)[0])


def _explain_scores(network: ScoredPredictions) -> str:
    if network.costs:
        return "Cost is the mean cost of a row's mistake. Guessing always gives the answer that costs least."
    if network.target.is_symbol:
        return "Guessing always answers the commonest symbol. Balanced accuracy counts every symbol alike."
    return "Guessing always answers the mean. R² is 1 at best. RMSE and MAE are in the target's units."


def _name_scores(evidence: Evidence, found: TargetFindings) -> dict[str, dict[str, ScoredPredictions]]:
    """The verdict's own rows come first, where they are not simply those of a mode."""
    by_mode = {mode.name: scored for mode, scored in found.comparison.modes.items()}
    if evidence.mode and evidence.has_output.all() and not (evidence.leaked and evidence.is_fair):
        return by_mode
    return {"Verdict" if evidence.mode else "Cross-val.": found.assessment.scored} | by_mode


def _add_outputs(page: Page, findings: Findings, index: int, of: str) -> None:
    evidence, found = findings.evidence, findings.targets[index]
    scored, positive = evidence.answered(index), found.assessment.positive
    page.add_heading(f"Outputs{of} on {evidence.name} rows")
    if scored.target.is_symbol:
        _add_confusion_and_roc(page, scored, positive)
        if scored.is_binary and positive in scored.separable_symbols():
            decisions.add_ranking_and_cut_offs(page, found.assessment.network, positive, found.cut_offs, of)
    else:
        structure, indexes = findings.report_data.structure, evidence.indexes[evidence.has_output]
        if structure.in_time_order and len(indexes) > 1:
            rows = findings.report_data.predicted.encoded.rows
            times = structure.times if structure.date else rows.astype(np.float64)
            page.add_plots([plots.plot_in_time(scored, times[indexes], structure.date or plots.ROW)])
            page.begin_section()
        page.add_plots([plots.plot_against_actual(scored), plots.plot_residuals(scored)])
    if found.assessment.judgement.grade.is_real:
        decisions.add_segments(page, found.segment_measure, found.segments, of)


def _add_inputs(page: Page, shuffled: Mode | None, found: TargetFindings, of: str) -> None:
    target, positive, columns = found.comparison.target, found.assessment.positive, found.assessment.ranking
    rows = shuffled.name if shuffled else "cross-validated"
    note = f"How much the RMS error rises when an input is shuffled among the {rows} rows. "
    if shuffled == Mode.TRAIN:
        doubt = "untested"
        note += "They taught the network, so noise looks useful too. Use Cross-validate to tell them apart."
    else:
        doubt = "luck?"
        note += f'"{doubt}" marks a rise too small to be sure of.'
    page.add_heading(f"Which inputs matter{of}", note)
    if len(columns) > 1 or not found.lags:
        _add_ranking(page, "Importance", columns, doubt)
    if found.lags:
        if len(columns) > 1:
            page.begin_section()
            page.advance(points=8)
        _add_ranking(page, "Importance of each lag", found.lags, doubt)
    for words in found.words:
        for line in words.describe(target.name):
            page.add_paragraph(line, BODY)
    if found.curves:
        note = "The mean output as one input moves and the others stay. It is no proof of cause."
        page.add_heading(f"How the output{of} responds", note)
        page.add_plots(plots.plot_responses(found.curves, target, positive), _CURVE_ROWS)


def _add_confusion_and_roc(page: Page, scored: ScoredPredictions, positive: int) -> None:
    roc, symbols = plots.plot_roc(scored, positive), len(scored.target.symbols)
    is_narrow = symbols + 2 <= LEFT[1]
    rows = tables.put_confusion(page, scored, LEFT[1] if is_narrow else min(symbols + 3, COLUMNS))
    if roc and is_narrow:
        page.put_plot(roc, RIGHT)
    page.advance(CHART_ROWS if roc and is_narrow else rows + 1)
    if roc and not is_narrow:
        page.begin_section()
        page.put_plot(roc, WHOLE)
        page.advance(CHART_ROWS)


def _add_ranking(page: Page, title: str, ranking: Ranking, doubt: str) -> None:
    shown = ranking[:_RANKED_ON_THE_PAGE]
    total = sum(max(rank.increase, 0.0) for rank in ranking)
    rows = max(tables.put_importance(page, shown, total, doubt) + 3, 7)
    page.put_plot(plots.plot_importance(title, shown), RIGHT, rows)
    page.advance(rows)
    if len(ranking) > len(shown):
        letters = column_letters(page.put_aside("Every input", [rank.name for rank in ranking]).left)
        page.put_aside("", [rank.increase for rank in ranking])
        least = join_names([rank.name for rank in ranking[: len(shown) - 1 : -1][:3]])
        page.add_paragraph(
            f"Least of all: {least}. All {len(ranking):,} are listed in column {letters}.", NOTE
        )


def _add_small_print(page: Page, findings: Findings) -> None:
    modes = findings.report_data.modes
    fitted = "the" if findings.linear_rows == len(modes[Mode.TRAIN]) else f"{findings.linear_rows:,} of the"
    notes = [
        f"The linear model is least squares for a number and logistic regression for symbols, fitted to "
        f"{fitted} TRAIN rows. A mode's scores count its rows that have targets and an output; a chart of "
        'many rows shows a sample. "Likely" gives a 95% range, for new rows like these.'
    ]
    if Mode.TEST in modes:
        share = f"{findings.report_data.duplicates:,} of {len(modes[Mode.TEST]):,}"
        notes.append(f"TEST rows with the same inputs as a TRAIN row: {share}.")
    if len(findings.targets) > _TARGETS_IN_DETAIL:
        notes.append(f"Only the first {_TARGETS_IN_DETAIL} targets have charts.")
    page.advance(points=6)
    page.add_paragraph(" ".join(notes), NOTE, 13)
