"""A button that writes a file asks before it replaces one. Export replaces no workbook, but an ONNX file."""

import openpyxl
import pytest

from neuralyst_xl.commands.registry import Takes, buttons
from tests.support.workbooks import flats, write_table

WRITERS = {
    command.name: (button.id, option.suffixes[0] if command.name == "predict" else ".onnx")
    for button, command in buttons()
    for option in command.options
    if option.takes is Takes.FILE_TO_WRITE
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_replaced_only_after_a_yes(desktop, trained_flats, tmp_path, name):
    button, suffix = WRITERS[name]
    write_table(tmp_path / "new.xlsx", flats(5))
    taken = write_table(tmp_path / f"taken{suffix}", [["The user's"]]).path
    before = taken.read_bytes()
    with desktop.press(trained_flats.path, button) as user:
        if name == "predict":
            user.fill("Table", "new.xlsx")
        user.fill("Output", taken.name)
        for refusal in ("Escape", "Return"):  # No has the focus, so one Enter too many replaces nothing.
            user.keys("Return")
            user.see(f"{taken} exists. Replace it?")
            user.keys(refusal)
            user.part("Output")
            assert taken.read_bytes() == before
        user.keys("Return")
        user.click("Yes")
        user.see(f"in {taken}.")
        user.keys("Return")
        user.ends()
    if name == "predict":
        assert "Rent (output)" in next(openpyxl.load_workbook(taken)["Data"].values)
    else:
        assert b"Garden" in taken.read_bytes()
