"""What a cell means: a mark, a list of tags, a time, or nothing."""

import re
from collections import Counter
from collections.abc import Iterable

from weaksound.core.errors import InputError

_PRESENT = re.compile(r"x|y|yes|true|present|pos|[✓✔]")
_ABSENT = re.compile(r"n|no|false|absent|not[ _]present|neg|unk")
_CONFIRMED = re.compile(r"correct|confirmed|accepted|valid|positive|tp|true[ _]positive")
_DENIED = re.compile(r"incorrect|wrong|rejected|invalid|negative|fp|false[ _]positive")
_UNSURE = re.compile(r"unk|unknown|unsure|uncertain|maybe|skip|skipped")
# -1 is how SONYC-UST says that a class was not annotated.
_NUMBERED = {1.0: True, 0.0: False, -1.0: False}
# What R, pandas, databases and people write where there is nothing to say.
_NOTHING = re.compile(r"|[-–—?.]+|[#<]?n/?a>?|nan|null|none|\\n|no ?call|character\(0\)|set\(\)")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_CLOCK = re.compile(r"\d+:[0-5]\d:[0-5]\d([.,]\d+)?")
_MINUTES = re.compile(r"\d+:[0-5]\d[.,]\d+")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""A number whose mark may be a decimal one, or may not."""
# As Python, numpy, JSON and R write a list.
_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((\s*['\"].*)\)")
_QUOTED = re.compile(r"""(['"])((?:\\.|(?!\1).)*)\1""")


def is_nothing(cell: str) -> bool:
    """Whether a cell is empty, or a placeholder."""
    return bool(_NOTHING.fullmatch(cell.casefold()))


def mark_of(cell: str) -> bool | None:
    """Return whether a cell ticks its class; None if it is no mark at all."""
    if (number := number_of(cell)) is not None:
        return _NUMBERED.get(number)
    if _PRESENT.fullmatch(cell.casefold()):
        return True
    return False if _ABSENT.fullmatch(cell.casefold()) or is_nothing(cell) else None


def answer_of(cell: str) -> bool | None:
    """Return whether a cell confirms its row or denies it; None if it does neither."""
    if is_unsure(cell) or is_nothing(cell):
        return None
    if _CONFIRMED.fullmatch(cell.casefold()):
        return True
    return False if _DENIED.fullmatch(cell.casefold()) else mark_of(cell)


def is_unsure(cell: str) -> bool:
    """Whether a cell says that the listener could not tell."""
    return bool(_UNSURE.fullmatch(cell.casefold()))


def number_of(cell: str) -> float | None:
    """Return a number with a decimal point or comma; None for anything else."""
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else None


def time_of(cell: str) -> float | None:
    """Return the seconds in a number, h:mm:ss or m:ss.mmm. 1:30 may be minutes or hours."""
    if _CLOCK.fullmatch(cell) or _MINUTES.fullmatch(cell):
        parts = reversed(cell.replace(",", ".").split(":"))
        return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
    number = number_of(cell)
    return number if number is not None and 0 <= number < 1e9 else None


def seconds_of(cell: str, source: str) -> float:
    """Return a time, or refuse the row `source`."""
    if (seconds := time_of(cell)) is None:
        raise InputError(f"{source}: '{cell}' is no time in seconds, or as h:mm:ss; correct it")
    return seconds


def tags_of(cell: str, separators: str) -> list[str]:
    """Split a list of tags. A quoted item stays whole, and a placeholder is no tag."""
    if match := _LIST.fullmatch(cell):
        cell = match[match.lastindex or 0]
    if match and cell.lstrip()[:1] in ("'", '"'):
        items = [re.sub(r"\\(['\"\\])", r"\1", item) for _, item in _QUOTED.findall(cell)]
    else:
        items = re.split(f"[{separators}]", cell)
    return [tag for item in items if not is_nothing(tag := item.strip())]


def spellings(tags: Iterable[str]) -> dict[str, str]:
    """Return the commonest spelling of each tag, by its case-folded form."""
    uses, spelling = Counter(tags), dict[str, str]()
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spelling.setdefault(tag.casefold(), tag)
    return spelling
