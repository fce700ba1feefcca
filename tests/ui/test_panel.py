import csv

from neuralyst_xl.resources import find_bundled
from neuralyst_xl.ui.entry import ribbon
from tests.support.desktop import until
from tests.support.labelled_cells import rows_of, under

_WITHOUT_EXCEL = """
from neuralyst_xl.cli import main
from neuralyst_xl.ui import panel

panel._MAY_HAVE_EXCEL = False  # As on Linux.
main()
"""


def enabled(user, *labels):
    return {label for label in labels if "disabled" not in user.part(label)["states"]}


def test_a_csv_becomes_a_new_workbook_that_predicts_for_another_file(desktop, table, tmp_path):
    source, taken = tmp_path / "parts.csv", tmp_path / "parts.xlsx"
    with source.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows_of(table, "Data"))
    taken.write_bytes(b"the user's")
    before = source.read_bytes()
    with desktop.neuralyst("panel", source) as user:
        assert {button.label for _, button in ribbon()} <= set(user.texts())
        assert enabled(user, "Fit", "Forecast", "Set Rows", "Train Network", "Report") == {"Fit", "Forecast"}
        user.click("Fit")
        assert user.field("Algorithm")["text"] == "Automatic"
        user.choose("Algorithm", "Backpropagation", "Up", "Up")
        user.click("Fit")
        result = user.see("The work goes on in parts 2.xlsx.")
        assert result.index("The report is on the sheet") < result.index("Flagged the rows")
        assert "(neuralyst" not in result
        assert "Rows right" not in user.texts()  # Length is a number.
        user.click("Close")
        user.window("Neuralyst")
        user.part("parts 2.xlsx")
        until(lambda: enabled(user, "Report", "Update Forecast") == {"Report"}, "Report to be enabled")
        user.click("Predict New Data")
        user.fill("Table", "absent.csv")
        user.see("There is no such file")
        user.fill("Table", "parts.csv")
        user.fill("Output", "parts.xlsx")
        user.keys("Return")
        user.see("exists. Replace it?")
        user.keys("Escape")
        user.fill("Output", "answers.xlsx")
        user.keys("Return")
        user.see("The predictions are in")
        user.keys("Return")
        user.window("Neuralyst")
        user.keys("Escape", "alt+F4")
        user.ends()
    assert (source.read_bytes(), taken.read_bytes()) == (before, b"the user's")
    predicted = under(tmp_path / "answers.xlsx", "Length (output)", "parts")
    assert predicted == under(tmp_path / "parts 2.xlsx", "Length (output)", "parts")[3:]
    assert None not in predicted


def test_samples_templates_and_help_need_no_workbook(desktop):
    folder = desktop.home / "Neuralyst"
    template = min(find_bundled("templates").glob("*.xlsx"))
    folder.mkdir()
    (folder / template.name).write_bytes(b"the user's")
    with desktop.python(_WITHOUT_EXCEL, "panel") as user:
        assert enabled(user, "Fit", "Report", "Open Sample") == {"Open Sample"}
        user.click("New from Template")
        user.click("Open")
        user.part(f"{template.stem} 2.xlsx")
        user.click("Open Sample")
        user.window("Open Sample")
        assert len(user.parts("Row")) == len(list(find_bundled("sample_workbooks").glob("*.xlsx")))
        user.keys("Escape")
        user.window("Neuralyst")
        user.click("Help")
        user.click("Commands")
        page = user.see("Unpack Weights")
        assert all(f"{button.label}\n{button.tip}" in page for _, button in ribbon())
        user.click("Set Network Parameters")
        user.see("It must be a number from 0 to below 1. The default is 0.9. Only for Backpropagation.")
    assert (folder / template.name).read_bytes() == b"the user's"
    assert (folder / f"{template.stem} 2.xlsx").read_bytes() == template.read_bytes()
    assert len(list(folder.iterdir())) == 2
