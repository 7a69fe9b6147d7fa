"""The findings of Meire et al. (2019), each as the difference between two of its cells."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple


class Cell(NamedTuple):
    """One model in one place of the paper's grid."""

    model: str
    n_tr: int
    n_lbl: int
    n_ovl: int


class Claim(NamedTuple):
    """That `cell` scores above `baseline`, or with `barely` that they score much the same."""

    text: str
    cell: Cell
    baseline: Cell
    barely: bool = False


def _cnn(n_lbl: int, n_ovl: int = 0, *, n_tr: int = 10_000) -> Cell:
    return Cell("cnn", n_tr, n_lbl, n_ovl)


def _nmd(n_lbl: int, n_ovl: int = 0, *, n_tr: int = 500) -> Cell:
    return Cell("lrm_nmd", n_tr, n_lbl, n_ovl)


def _claims() -> Iterator[Claim]:
    """Yield the claims of sections 4.1, 4.2 and 5, at the label counts that those quote."""
    labels = (5, 1)
    for n in labels:
        yield Claim("LRM-NMD leads at 50 segments", _nmd(n, n_tr=50), _cnn(n, n_tr=50))
    text = "The two are level at 1,000 fully labelled segments"
    yield Claim(text, _cnn(5, n_tr=1000), _nmd(5, n_tr=1000), barely=True)
    for n in labels:
        text = "LRM-NMD barely gains after 500 segments"
        yield Claim(text, _nmd(n, n_tr=2000), _nmd(n), barely=True)
    for n in labels:
        yield Claim("The CNN still gains after 1,000 segments", _cnn(n), _cnn(n, n_tr=1000))
    for n in labels:
        yield Claim("The CNN leads on the largest sets", _cnn(n), _nmd(n, n_tr=2000))
    text = "The CNN at 10,000 segments barely depends on missing labels"
    yield Claim(text, _cnn(5), _cnn(1), barely=True)
    yield Claim("LRM-NMD depends on missing labels", _nmd(5), _nmd(1))
    for overlap, n in product((0, 25, 50, 75), labels):
        yield Claim("The CNN leads up to 75% overlap", _cnn(n, overlap), _nmd(n, overlap))
    for n in labels:
        yield Claim(
            "The CNN barely depends on overlap up to 75%", _cnn(n), _cnn(n, 75), barely=True
        )
    for n in labels:
        yield Claim("The CNN falls at 100% overlap", _cnn(n), _cnn(n, 100))
    for n in labels:
        yield Claim("LRM-NMD overtakes the CNN at 100% overlap", _nmd(n, 100), _cnn(n, 100))
    for n in labels:
        yield Claim("LRM-NMD barely depends on overlap", _nmd(n), _nmd(n, 100), barely=True)


CLAIMS = tuple(_claims())


def testable(claim: Claim, cells: Collection[Cell], registered: dict[str, str]) -> list[Claim]:
    """Return the claim for each choice of models and variants that has both of its cells.

    `registered` gives the model behind each name. A claim about one model stays within a variant.
    """
    found = []
    for first, second in product(registered, repeat=2):
        if (registered[first], registered[second]) != (claim.cell.model, claim.baseline.model):
            continue
        if claim.cell.model == claim.baseline.model and first != second:
            continue
        cell, baseline = claim.cell._replace(model=first), claim.baseline._replace(model=second)
        if cell in cells and baseline in cells:
            found.append(claim._replace(cell=cell, baseline=baseline))
    return found
