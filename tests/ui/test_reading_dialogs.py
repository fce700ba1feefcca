import datetime

from tests.support.labelled_cells import under


def test_a_csv_is_set_up_in_the_chosen_code_page_and_date_order(desktop, tmp_path):
    rows = (f"0{n % 3 + 3}/0{n % 2 + 1}/2022,{['Rīga', 'Cēsis'][n % 2]},{n % 7}\n" for n in range(20))
    (tmp_path / "towns.csv").write_bytes(f"Day,Town,Y\n{''.join(rows)}".encode("cp1257"))
    with desktop.press(tmp_path / "towns.csv", "SetUpNetwork") as user:
        user.see("Are these letters right?")
        user.choose("Encoding", "windows-1257", *["Down"] * 12)
        user.see("Rīga")
        user.keys("Return")
        user.choose("Date Order", "DMY", "Down")
        user.click("Set Up")
        user.see("read as Windows-1257")
        assert "letters are wrong" not in str(user.texts())
        user.keys("Return")
        user.ends()
    assert under(tmp_path / "towns.xlsx", "Town", "towns")[3] == "Rīga"
    assert under(tmp_path / "towns.xlsx", "Day", "towns")[3] == datetime.datetime(2022, 1, 3)
