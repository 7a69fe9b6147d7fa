"""The figure of a tagged corpus: its measures, and a few held-out stretches."""

from pathlib import Path

import numpy as np

from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.files import CorpusFiles
from weaksound.detector.timing.passages import Spectrogram
from weaksound.figures.style import save, save_pages
from weaksound.tagging.events_plot import Shown, plot_found_events
from weaksound.tagging.fold_files import FoldFiles
from weaksound.tagging.held_out import HeldOutClip, clips_of
from weaksound.tagging.measures_plot import plot_tagging

_STRETCHES = 3
_EVENTS_SHOWN, _SECONDS_RANGE = 40, (3, 30)
"""A stretch is as long as this many events would be end to end, within these seconds."""
_FRAMES_SHOWN = 1000


def tagging_figure(
    corpus: CorpusFiles,
    precision: Path,
    summary: Path,
    folds: dict[str, list[FoldFiles]],
    *,
    title: str,
    titles: dict[str, str],
    picture: list[Path],
    events: Path,
) -> None:
    """Draw the measures, and on a second page the events of the best model that gives times."""
    loaded, by_class, overall = Corpus.load(corpus), read_table(precision), read_table(summary)
    titled = (table.assign(model=table["model"].map(titles)) for table in (by_class, overall))
    pages = [plot_tagging(*titled, corpus=title)]
    for model in overall.sort_values("clip_map", ascending=False, kind="stable")["model"]:
        clips = [clip for fold in folds[model] for clip in clips_of(loaded, fold)]
        # Drawn blindly from the labelled ones, so that they are typical and not the best.
        labelled = [clip for clip in clips if clip.tags.any()]
        if chosen := np.random.default_rng(0).permutation(len(labelled))[:_STRETCHES].tolist():
            stretches = [_shown(loaded, labelled[number]) for number in sorted(chosen)]
            about = f"{title}: what {titles[model]} found in held-out audio, chosen at random"
            pages.append(plot_found_events(stretches, loaded.classes, about))
            break
    pdf, png = picture
    save_pages(pages, pdf)
    save(pages[0], png)
    save(pages[-1], events)


def _shown(corpus: Corpus, clip: HeldOutClip) -> Shown:
    """Return the part of a clip where its true events begin, or else its found ones."""
    sounds = clip.found if clip.truth is None else clip.truth
    usual = np.median(sounds.offsets - sounds.onsets) if len(sounds.onsets) else np.inf
    seconds = float(np.clip(_EVENTS_SHOWN * usual, *_SECONDS_RANGE))
    first = sounds.onsets[0] - seconds / 10 if len(sounds.onsets) else 0
    start = max(clip.steps.start, min(first, clip.steps.end - seconds))
    end = min(start + seconds, clip.steps.end)

    rate = int(corpus.recordings.set_index("path")["sample_rate"][clip.path])
    spectrogram = Spectrogram(rate, rate / 2, max(seconds / _FRAMES_SHOWN, 0.002))
    passages = spectrogram.passages(
        (corpus.root / clip.path).expanduser(), lambda low, high: low < end and high > start
    )
    inside = filter(None, (passage.within(start, end) for passage in passages))
    levels = np.vstack([passage.levels[passage.core] for passage in inside])
    title = clip.path
    if clip.truth is None:
        title += f", tagged {', '.join(np.array(corpus.classes)[clip.tags])}"
    return Shown(title, levels, start, end, clip.truth, clip.found)
