"""Serial dates: the days since the end of 1899, or since 1904, as a workbook stores them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from neuralyst_xl.engine.arrays import Floats

_ZERO_MOMENT = datetime(1899, 12, 30)
DAY_ZERO = np.datetime64(_ZERO_MOMENT, "D")
DAYS_TO_1904 = 1462
FIRST_OF_MARCH_1900 = 61  # Excel counts a 29 February 1900, so earlier serials are one lower.
SECONDS_A_DAY = 86_400
AFTER_LAST_DATE = 2_958_466  # The serial number of 1 January 10000.


def days_to_serials(days: Floats | float, from_1904: bool) -> Floats:
    """From true days since DAY_ZERO."""
    if from_1904:
        return np.subtract(days, DAYS_TO_1904)
    return np.where(days < FIRST_OF_MARCH_1900, days - 1, days)


def count_days(moment: date | time) -> float:
    """True days since DAY_ZERO, by the moment's own clock. A time alone is a share of a day."""
    if isinstance(moment, time):
        moment = datetime.combine(_ZERO_MOMENT, moment)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=None) - _ZERO_MOMENT) / timedelta(days=1)


def to_datetimes(serials: Floats, from_1904: bool) -> NDArray[np.datetime64]:
    """To a millisecond."""
    days = serials + (DAYS_TO_1904 if from_1904 else np.where(serials < FIRST_OF_MARCH_1900 - 1, 1, 0))
    return DAY_ZERO + np.rint(days * SECONDS_A_DAY * 1000).astype("timedelta64[ms]")


def format_dates(
    serials: Floats | Sequence[float], from_1904: bool, unit: Literal["M", "D", "m"]
) -> list[str]:
    """As 2024-03-31 14:05, cut to the month, the day or the minute."""
    texts = np.datetime_as_string(to_datetimes(np.array(serials), from_1904), unit)
    return [text.replace("T", " ") for text in texts.tolist()]
