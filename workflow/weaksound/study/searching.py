"""Whether a study searches, with which models, and from which exemplars."""

import os

from weaksound.study import labels
from weaksound.study.archive import dimensions_of
from weaksound.study.settings import Study, once_per_study
from weaksound.study.verdicts import sorted_verdicts


def can_search(study: Study, model: str) -> bool:
    """Whether a model is linear, and reads the vectors that the archive has, if there is one."""
    if (
        not study.entry.searches
        or model not in study.model_names
        or not dimensions_of(study, model)
    ):
        return False
    if not study.entry.archive:
        return True
    surveying = study.surveying
    return surveying in study.model_names and _vectors(study, surveying) == _vectors(study, model)


def asking_model(study: Study) -> str | None:
    """Return the model whose hits the page asks about: the archive's, or the first that can."""
    names = [study.surveying] if study.entry.archive else [study.surveying, *study.models]
    return next((name for name in names if can_search(study, name)), None)


def has_more_than_labels(study: Study) -> bool:
    """Whether there may be anything to learn that the fit to the labels does not."""
    is_all_learned = not sorted_verdicts(study).for_the_search
    return not labels.learns_from_labels(study) or bool(shown_classes(study)) or not is_all_learned


@once_per_study
def shown_classes(study: Study) -> dict[str, str]:
    """Return the class of each exemplar by its file. A corpus of only positives counts too."""
    entry = study.entry
    shown = {
        os.path.join(str(entry.exemplars), path): name
        for path, name in labels.exemplar_classes(study).items()
    }
    if (listing := labels.corpus_listing(study)) and listing.has_only_positives:
        paths = (file.path for file in listing.entries if not file.exemplar)
        shown |= {os.path.join(str(entry.source), path): listing.classes[0] for path in paths}
    return {os.path.expanduser(file): name for file, name in shown.items()}


def _vectors(study: Study, model: str) -> tuple[list[str], int | None]:
    return study.feature_kinds(model, whole_recordings=True), dimensions_of(study, model)
