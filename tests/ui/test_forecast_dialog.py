from datetime import datetime

from tests.support.workbooks import table, write_table


def test_forecast_asks_once_and_update_forecast_asks_nothing(desktop, tmp_path):
    rows = [[datetime(2023, month, 1), 100 + month, month % 2] for month in range(1, 13)]
    book = write_table(tmp_path / "sales.xlsx", [["Month", "Sales", "Staff"], *rows])
    with desktop.neuralyst("panel", book.path) as user:
        user.click("Forecast")
        user.see("What should be forecast")
        user.choose("Target", "Sales", "Up")
        user.fill("Series", "Shop")
        user.see('no column "Shop"')
        user.fill("Series", "none")
        user.fill("Steps", "2")
        user.keys("Return")
        user.see("by the month")
        assert "TRAIN error" not in user.texts()
        user.click("Close")
        user.window("Neuralyst")
        user.click("Update Forecast")
        user.see('"Forecast values"')
        user.click("Close")
        user.window("Neuralyst")
        user.keys("Escape", "alt+F4")
        user.ends()
    assert table(book, "Forecast values")["Month"] == [datetime(2024, 1, 1), datetime(2024, 2, 1)]
