import pytest
from PySide6.QtCore import QDate, QDateTime, QTime
from PySide6.QtGui import QFontMetricsF, QRawFont

from loop_desktop.ui.base.dates import age, date_and_time
from loop_desktop.ui.base.theme import font


def moment(year, month, day, hour, minute=0):
    return QDateTime(QDate(year, month, day), QTime(hour, minute)).toMSecsSinceEpoch()


NOW = moment(2026, 3, 12, 15)


@pytest.mark.parametrize(
    ("then", "words"),
    [
        (moment(2026, 3, 12, 14, 56), "4 min"),
        (moment(2026, 3, 12, 13), "2 h"),
        (moment(2026, 3, 11, 23), "Yesterday"),
        (moment(2026, 3, 9, 9), "Mon"),
        (moment(2026, 1, 3, 9), "3 Jan"),
        (moment(2025, 11, 3, 9), "Nov 2025"),
    ],
)
def test_an_age_is_rougher_the_longer_ago_it_is(qapp, then, words):
    assert age(then, NOW) == words


def test_only_the_window_calls_a_day_today(qapp):
    assert date_and_time(NOW, NOW).startswith("Today, ")
    assert date_and_time(NOW).startswith("Thu 12 Mar 2026, ")


def test_english_is_not_drawn_in_a_font_for_chinese(qapp):
    assert "CJK" not in QRawFont.fromFont(font(14)).familyName()
    assert QFontMetricsF(font(14)).horizontalAdvance("’") < 7
