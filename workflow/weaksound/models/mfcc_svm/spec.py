"""The settings and needs of `mfcc_svm`. config.yaml explains every key."""

from pydantic import PositiveFloat, PositiveInt

from weaksound.core.section import Section, Several
from weaksound.models.registry import Entry, register_model


class MfccSvmSettings(Section):
    """Support vector machines on MFCC statistics."""

    coefficients: PositiveInt = 20
    c: Several[PositiveFloat] = [10, 100]
    gamma: Several[PositiveFloat] = [0.5, 0.25, 1]


register_model(
    "mfcc_svm", Entry("MFCC-SVM", "weaksound.models.mfcc_svm.model:MfccSvm", MfccSvmSettings)
)
