"""Every model that the pipeline knows. Nothing here imports a model's code."""

from dataclasses import dataclass
from typing import Literal

from weaksound.models import settings
from weaksound.settings.section import Section


@dataclass(frozen=True)
class Entry:
    """How to find, configure and feed one model."""

    title: str
    code: str | None
    """``module:Class``. None for a fusion, which only combines the models in its settings."""
    settings: type[Section]
    features: Literal["mel", "cqt"] = "mel"
    exemplars: Literal["required", "optional", "unused"] = "unused"
    cuda: bool = False
    section: str | None = None
    """The key of its settings, if that is not its name."""


_HERE = "weaksound.models."

MODELS = {
    "lrm_nmd": Entry(
        "LRM-NMD",
        _HERE + "nmd.lrm_nmd:LrmNmd",
        settings.LrmNmdSettings,
        exemplars="required",
        cuda=True,
    ),
    "cnn": Entry("CNN", _HERE + "cnn.model:Cnn", settings.CnnSettings, cuda=True),
    "mil": Entry(
        "MIL", _HERE + "mil.model:Mil", settings.MilSettings, exemplars="optional", cuda=True
    ),
    "mil_no_exemplars": Entry(
        "MIL, no exemplars", _HERE + "mil.model:Mil", settings.MilSettings, cuda=True, section="mil"
    ),
    "exemplar": Entry(
        "Exemplars alone",
        _HERE + "baselines.exemplar:Exemplar",
        settings.ExemplarSettings,
        exemplars="required",
    ),
    "nmf": Entry("NMF", _HERE + "nmf.unsupervised:Nmf", settings.NmfSettings, "cqt"),
    "cnmf": Entry(
        "Convolutive NMF", _HERE + "nmf.convolutive:Cnmf", settings.CnmfSettings, "cqt", cuda=True
    ),
    "tnmf": Entry("Task-driven NMF", _HERE + "nmf.task_driven:Tnmf", settings.TnmfSettings, "cqt"),
    "mfcc_gmm": Entry("MFCC-GMM", _HERE + "baselines.mfcc_gmm:MfccGmm", settings.MfccGmmSettings),
    "mfcc_svm": Entry("MFCC-SVM", _HERE + "baselines.mfcc_svm:MfccSvm", settings.MfccSvmSettings),
    "dnn": Entry("DNN", _HERE + "baselines.dnn:Dnn", settings.DnnSettings, "cqt"),
    "fusion": Entry("Fusion", None, settings.FusionSettings),
}
