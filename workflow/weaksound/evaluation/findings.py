"""The findings of Meire et al. (2019), each as the difference between two of its cells."""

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


def _cnn(n_lbl: int, n_ovl: int) -> Cell:
    return Cell("cnn", 10_000, n_lbl, n_ovl)


def _nmd(n_lbl: int, n_ovl: int) -> Cell:
    return Cell("lrm_nmd", 500, n_lbl, n_ovl)


_LABELS = (5, 1)

CLAIMS = (
    *(
        Claim("LRM-NMD leads at 50 segments", Cell("lrm_nmd", 50, n, 0), Cell("cnn", 50, n, 0))
        for n in _LABELS
    ),
    Claim(
        "The CNN at 10,000 segments barely depends on missing labels",
        _cnn(5, 0),
        _cnn(1, 0),
        barely=True,
    ),
    Claim("LRM-NMD depends on missing labels", _nmd(5, 0), _nmd(1, 0)),
    *(
        Claim("The CNN leads up to 75% overlap", _cnn(n, overlap), _nmd(n, overlap))
        for overlap in (0, 25, 50, 75)
        for n in _LABELS
    ),
    *(Claim("The CNN falls at 100% overlap", _cnn(n, 0), _cnn(n, 100)) for n in _LABELS),
    *(
        Claim("LRM-NMD barely depends on overlap", _nmd(n, 0), _nmd(n, 100), barely=True)
        for n in _LABELS
    ),
)
