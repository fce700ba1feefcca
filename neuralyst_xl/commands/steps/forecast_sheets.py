"""Which sheets a forecast may draw over. One that the user has changed or renamed is kept, as any is."""

from __future__ import annotations

from neuralyst_xl.commands.job import Result
from neuralyst_xl.commands.steps.derived import EVERY_CELL, snapshot_sheet
from neuralyst_xl.sheet.area.digests import read_digests_at, write_digests
from neuralyst_xl.sheet.area.forecast_record import (
    DIGESTS_CELL,
    RECORD_NAME,
    SETTING_CELLS,
    TABLE_NAME,
    TAG_NAME,
    forecast_sheets,
    live_records,
)
from neuralyst_xl.sheet.area.keeping import (
    CHANGED_SHEET,
    NAMED_RANGE,
    describe_kept_sheet,
    leave_sheet,
)
from neuralyst_xl.sheet.area.working_area import name_on, sheets_of
from neuralyst_xl.sheet.cells.book import unused_sheet_name
from neuralyst_xl.sheet.cells.changes import DefineName, FreshSheet
from neuralyst_xl.sheet.cells.draft import Draft
from neuralyst_xl.sheet.cells.snapshot import digest_of
from neuralyst_xl.sheet.tables.table import Table

REPORT, VALUES, SERIES, RECORD = "Forecast", "Forecast values", "Forecast series", "Forecast network"
_NAMES = {
    REPORT: "Neuralyst_Forecast",
    VALUES: "Neuralyst_ForecastValues",
    SERIES: "Neuralyst_ForecastSeries",
    RECORD: RECORD_NAME,
}


class ForecastSheets:
    """The sheets of one forecast, by title. `record` is the sheet that stored it before, if any did."""

    def __init__(self, draft: Draft, record: str | None, *, has_many_series: bool) -> None:
        self._draft, self._old_record = draft, record
        self._kept: dict[str, str] = {}
        self._recorded = read_digests_at(draft, record, DIGESTS_CELL) if record else {}
        if not record:
            self._mark_orphans()
        has_series = has_many_series or bool(record and name_on(draft, record, _NAMES[SERIES]))
        self.sheets = {title: self._claim(title) for title in _NAMES if title != SERIES or has_series}

    def record(self, table: Table) -> Result:
        """Once they are drawn, point the record's names at them, and note what they hold."""
        draft, record = self._draft, self.sheets[RECORD]
        header = table.area._replace(bottom=table.header_row)
        draft.apply(
            [
                DefineName(TABLE_NAME, table.sheet, header, record),
                *(DefineName(_NAMES[title], s, NAMED_RANGE, record) for title, s in self.sheets.items()),
                *(DefineName(TAG_NAME, sheet, NAMED_RANGE, sheet) for sheet in self.sheets.values()),
            ]
        )
        if self._old_record not in (None, record):
            draft.apply([DefineName(RECORD_NAME, record, NAMED_RANGE, self._old_record)])
        digests = {title: self._digest(title, sheet) for title, sheet in self.sheets.items()}
        write_digests(draft, record, DIGESTS_CELL, digests)
        return Result(list(self._kept.values()), {"kept": list(self._kept)} if self._kept else {})

    def _claim(self, title: str) -> str:
        draft = self._draft
        name = name_on(draft, self._old_record, _NAMES[title]) if self._old_record else None
        old = name.sheet if name else None
        if old and self._digest(title, old) == self._recorded.get(title):
            return old
        sheet = unused_sheet_name(draft, title)
        draft.apply([FreshSheet(sheet)])
        if old:
            self._kept[old] = describe_kept_sheet(CHANGED_SHEET, old, sheet)
            leave_sheet(draft, old, _NAMES)
        return sheet

    def _digest(self, title: str, sheet: str) -> str:
        formulas = self._draft.formulas_now(sheet, EVERY_CELL)
        cells, objects = snapshot_sheet(self._draft, sheet, formulas)
        for cell in (DIGESTS_CELL, *SETTING_CELLS) if title == RECORD else ():
            if cell not in formulas:
                cells.pop(cell, None)
        return digest_of(cells, sheet, *objects)

    def _mark_orphans(self) -> None:
        followed = {sheet for record in live_records(self._draft) for sheet in sheets_of(self._draft, record)}
        for sheet in sorted(forecast_sheets(self._draft) - followed):
            leave_sheet(self._draft, sheet, _NAMES)
