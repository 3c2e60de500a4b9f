"""Times in the interface's language and the local time zone."""

from PySide6.QtCore import QDateTime, QLocale

from loop_desktop.host.language import tr

_MINUTE = 60_000
_HOUR = 60 * _MINUTE


def time_of_day(moment: int) -> str:
    # The C locale's short format has seconds.
    pattern = QLocale().timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
    return QLocale().toString(QDateTime.fromMSecsSinceEpoch(moment).time(), pattern)


def date_and_time(moment: int, now: int = 0) -> str:
    """Without `now`, as on paper, no day is called today."""
    return tr("{day}, {time}", day=day_name(moment, now), time=time_of_day(moment))


def day_name(moment: int, now: int) -> str:
    days = _days_between(moment, now) if now else -1
    if days == 0:
        return tr("Today")
    if days == 1:
        return tr("Yesterday")
    return _formatted(moment, tr("ddd d MMM yyyy"))


def age(moment: int, now: int) -> str:
    """Return when something was, in a few letters and more roughly the longer ago it is."""
    if not moment:
        return ""
    days = _days_between(moment, now)
    elapsed = now - moment
    if abs(elapsed) < _MINUTE:
        return tr("Now")
    if 0 < elapsed < _HOUR:
        return tr("{n} min", n=elapsed // _MINUTE)
    if days == 0 and elapsed > 0:
        return tr("{n} h", n=elapsed // _HOUR)
    if days == 1:
        return tr("Yesterday")
    if 1 < days < 7:
        return _formatted(moment, "ddd")
    if _formatted(moment, "yyyy") == _formatted(now, "yyyy"):
        return _formatted(moment, tr("d MMM"))
    return _formatted(moment, tr("MMM yyyy"))


def _days_between(moment: int, now: int) -> int:
    return QDateTime.fromMSecsSinceEpoch(moment).daysTo(QDateTime.fromMSecsSinceEpoch(now))


def _formatted(moment: int, pattern: str) -> str:
    return QLocale().toString(QDateTime.fromMSecsSinceEpoch(moment), pattern)
