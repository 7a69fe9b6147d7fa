"""Which of a recording's folders is its site: the first that is no date, and no `Data`."""

import re
from datetime import datetime, timedelta
from pathlib import PurePath

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NAMES = [(name, name[:3]) for name in _MONTHS.split()]
_PART_OF_YEAR = "|".join([*map("|".join, _MONTH_NAMES), "sept|spring|summer|autumn|fall|winter"])
_YEAR, _MONTH, _DAY = r"(19[7-9]\d|20[0-4]\d)", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_GAP = "[-_. ]"
_DATE = rf"{_YEAR}{_GAP}?{_MONTH}{_GAP}?{_DAY}([-_ T]\d\d(\D?\d\d){{1,2}})?"
_SAYS_WHEN = re.compile(
    rf"{_DATE}({_GAP}+{_DATE})?|{_YEAR}{_GAP}({_MONTH}|{_YEAR}|[23]\d)"
    rf"|{_YEAR}({_GAP}\d\d?){{2}}|(\d\d?{_GAP}){{2}}{_YEAR}"
    rf"|(\d\d?{_GAP}?)?({_PART_OF_YEAR}){_GAP}?{_YEAR}|{_YEAR}{_GAP}?({_PART_OF_YEAR})"
    rf"|(year|season|month|week|day|night|visit){_GAP}?\d+",
    re.IGNORECASE,
)
_SAYS_WHAT = re.compile(
    rf"(raw{_GAP}?)?(data|audio|recordings?|sounds?|wavs?|flacs?)({_GAP}?(data|files))?|raw|data2",
    re.IGNORECASE,
)
_ANY_MONTH = "|".join([*map("|".join, _MONTH_NAMES), "sept"])
_BELOW_A_YEAR = re.compile(
    rf"{_MONTH}({_GAP}{_DAY})?|({_MONTH}{_GAP}?)?({_PART_OF_YEAR})", re.IGNORECASE
)
_CARD = re.compile(rf"(sd|card|sd{_GAP}?card){_GAP}?\d+", re.IGNORECASE)
_LEADING_DATE = re.compile(rf"^{_DATE}[-_ ]+(?=[^\W\d])")  # BAR-LT has such a folder for each day
# A Song Meter 3 puts its channels between its name and the date.
_RECORDER = re.compile(r"(?!\d{8}[-_T])(.+?)(__[01]_|_0\+1)?[-_.](\d{8}|\d{4}-\d\d-\d\d)")


def site_of(path: PurePath, root: PurePath, start: datetime | None) -> str:
    """Return the site of the file at `path` below `root`. Its `start` tells a date from a number.

    Below mere dates, that is the recorder in its name. Failing that, it is the root.
    """
    folders = path.parts[:-1]
    if places := _places(folders, start):
        return places[0]
    is_one_card = all(map(_SAYS_WHAT.fullmatch, folders))
    if not is_one_card and (recorder := _RECORDER.match(path.name)):
        return recorder[1]
    names = (name for name in reversed(root.parts[1:]) if name != "Data")
    return next((name for name in names if not _says_when(name, start)), root.name)


def _places(folders: tuple[str, ...], start: datetime | None) -> list[str]:
    """Return the folders that can be a site, without any date in front."""
    names = [_LEADING_DATE.sub("", folder) for folder in _without_calendar(folders, start)]
    places = [name for name in names if not (_SAYS_WHAT.fullmatch(name) or _says_when(name, start))]
    # Above a site, a year is one even if the recorder's clock was far off.
    return [name for name in places[:-1] if not re.fullmatch(_YEAR, name)] + places[-1:]


def _says_when(name: str, start: datetime | None) -> bool:
    """Whether a folder is a date. One that could be a site's name must also fit the `start`."""
    if _SAYS_WHEN.fullmatch(name):
        return True
    if start is None:
        return bool(re.fullmatch(_YEAR, name))
    # A season may run into the next year, and a card may be read in it.
    year = "|".join(f"{(start.year + step) % 100:02}" for step in (-1, 0, 1))
    numbers = (
        rf"(19|20)({year}){_MONTH}?|({year}){_GAP}?{_MONTH}{_GAP}?{_DAY}"
        rf"|{_DAY}{_GAP}?{_DAY}{_GAP}?(20)?({year})|\d\d?{_GAP}?({_ANY_MONTH}){_GAP}?({year})"
    )
    return (
        bool(re.fullmatch(numbers, name.casefold()))
        or name.casefold() in _MONTH_NAMES[start.month - 1]
    )


def _without_calendar(folders: tuple[str, ...], start: datetime | None) -> tuple[str, ...]:
    """Drop the start's own ``2024/05/01``, and any ``2024/05``, ``2024/05/01`` or May above a site.

    The latter do not depend on the start, since a card runs on into the next month. With no site
    below it, a number below a year is the site.
    """
    numbers = [int(folder) if folder.isdecimal() else None for folder in folders]
    days = [start, start - timedelta(days=1)] if start else []
    for level, name in enumerate(folders):
        above, below = folders[:level], folders[level + 1 :]
        if numbers[level : level + 3] in [[day.year, day.month, day.day] for day in days]:
            return above + below[2:]
        is_own_month = start and numbers[level : level + 2] == [start.year, start.month]
        is_in_a_year = re.fullmatch(_YEAR, name) and below and _BELOW_A_YEAR.fullmatch(below[0])
        if is_own_month or is_in_a_year:
            has_day = len(below) > 1 and re.fullmatch(_DAY, below[1])
            choices = [below[2:], below[1:]] if has_day else [below[1:]]
        else:
            choices = [below] if re.fullmatch(_ANY_MONTH, name, re.IGNORECASE) else []
        for rest in choices:
            if (places := _places(rest, start)) and not _CARD.fullmatch(places[0]):
                return above + rest
    return folders
