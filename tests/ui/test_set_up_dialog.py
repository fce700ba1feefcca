import shutil

from neuralyst_xl.api.workbook import Workbook
from tests.support.labelled_cells import rows_of, under
from tests.support.workbooks import write_table


def roles(user):
    return {row["text"]: tuple(row["values"][1:3]) for row in user.parts("Row")}


def test_the_dialog_guesses_and_what_the_user_changes_gives_the_cells_of_the_command(
    desktop, table, tmp_path
):
    twin = shutil.copyfile(table, tmp_path / "twin.xlsx")
    with desktop.press(table, "SetUpNetwork") as user:
        user.see("100 rows in Data!A1:E101")
        assert roles(user) == {
            "Id": ("Ignore", "Symbol"),
            "Size": ("Input", "Symbol"),
            "Width": ("Input", "Number"),
            "Grade": ("Input", "Number"),
            "Length": ("Target", "Number"),
        }
        user.keys("g")
        user.see("Make one column the Target.")
        assert "disabled" in user.part("Set Up")["states"]
        user.keys("t", "Up", "s")
        user.click("Size")
        user.click(user.parts("TRadiobutton")[1])
        user.fill("Test Share", "70%")
        user.fill("Validate Share", "0.3")
        user.see("The two shares leave no rows")
        assert (roles(user)["Size"][0], roles(user)["Length"][0]) == ("Target", "Input")
        user.fill("Test Share", "10%")
        user.keys("Return")
        user.see("60 TRAIN, 30 VALIDATE, 10 TEST")
        user.keys("Return")
        user.ends()
    Workbook(twin).setup(target="Size", symbol="Grade", test_share=0.1, validate_share=0.3)
    for sheet in ("Data", "Neuralyst"):
        assert rows_of(table, sheet) == rows_of(twin, sheet)


def test_a_header_can_name_the_target_and_shift_selects_several(desktop, tmp_path):
    rows = [["Churn", "Fee", "Calls"], *([["no", "yes"][n % 2], n * 1.5, n % 7] for n in range(40))]
    with desktop.press(write_table(tmp_path / "t.xlsx", rows).path, "SetUpNetwork") as user:
        user.see("40 rows")
        assert [role for role, _ in roles(user).values()] == ["Target", "Input", "Input"]
        user.keys("shift+Down", "t", "Return")
        user.see("Target: Churn (symbols), Fee.")
        user.keys("Return")
        user.ends()


def test_flags_are_replaced_only_after_a_yes(desktop, network):
    flags = under(network, "MODE")
    with desktop.press(network, "SetUpNetwork", "SetUpNetwork") as user:
        user.fill("Test Share", "50%")
        user.keys("Return")
        user.click("No")
        user.fill("Test Share", "keep")
        user.keys("Return")
        user.see("flags are kept")
        assert under(network, "MODE") == flags
        user.keys("Return")
        user.fill("Test Share", "50%")
        user.keys("Return")
        user.click("Yes")
        user.click("OK")
        user.ends()
    assert under(network, "MODE").count("TEST") == 50
