"""Assigning recordings to sets."""

from pathlib import Path

from weaksound.core.tables import write_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.splits import split_corpus


def split(corpus: CorpusFiles, fold: int | None, parts: int, seed: int, *, table: Path) -> None:
    """Write the sets of one fold, or with `fold` None those of the final model."""
    write_table(table, split_corpus(Corpus.load(corpus), fold=fold, parts=parts, seed=seed))
