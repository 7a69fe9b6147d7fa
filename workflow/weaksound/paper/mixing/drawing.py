"""Drawing a fold's segments."""

import math
from pathlib import Path

from weaksound.core.leeway import Leeway
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.paper.mixing.backgrounds import split_backgrounds
from weaksound.paper.mixing.draws import write_draws
from weaksound.paper.mixing.settings import SegmentSettings


def draw(
    corpus: CorpusFiles,
    split: Path,
    backgrounds: Path | None,
    settings: SegmentSettings,
    *,
    fold: int,
    parts: int,
    seed: int,
    draws: Path,
    mixture_hours: float,
) -> Leeway:
    """Write which recordings, and which background, each segment is made of."""
    noise = read_table(backgrounds) if backgrounds else None
    if noise is not None:
        noise["set"] = split_backgrounds(noise, fold=fold, parts=parts, seed=seed)
    hours = write_draws(
        draws,
        Corpus.load(corpus),
        read_table(split),
        settings,
        fold=fold,
        seed=seed,
        max_hours=mixture_hours,
        backgrounds=noise,
    )
    return {"mixture_hours": (hours, math.inf)}
