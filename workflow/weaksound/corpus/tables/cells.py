"""What a cell means: a mark, a list of tags, a time, or nothing."""

import re
from collections import Counter
from collections.abc import Iterable

_PRESENT = re.compile(r"x|y|yes|true|present|[✓✔]")
_ABSENT = re.compile(r"n|no|false|absent")
# -1 is how SONYC-UST says that a class was not annotated.
_NUMBERED = {1.0: True, 0.0: False, -1.0: False}
# What R, pandas, databases and people write where there is nothing to say.
_NOTHING = re.compile(r"|[-–—?.]+|[#<]?n/?a>?|nan|null|none|\\n|no ?call|character\(0\)|set\(\)")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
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


def number_of(cell: str) -> float | None:
    """Return a number with a decimal point or comma; None for anything else."""
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else None


def tags_of(cell: str) -> list[str]:
    """Split a list of tags. A quoted item stays whole, and a placeholder is no tag."""
    if match := _LIST.fullmatch(cell):
        cell = match[match.lastindex or 0]
    if match and cell.lstrip()[:1] in ("'", '"'):
        items = [re.sub(r"\\(['\"\\])", r"\1", item) for _, item in _QUOTED.findall(cell)]
    else:
        items = re.split(r"[,;|]", cell)
    return [tag for item in items if not is_nothing(tag := item.strip())]


def spellings(tags: Iterable[str]) -> dict[str, str]:
    """Return the commonest spelling of each tag, by its case-folded form."""
    uses, spelling = Counter(tags), dict[str, str]()
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spelling.setdefault(tag.casefold(), tag)
    return spelling
