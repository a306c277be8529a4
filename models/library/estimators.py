"""Every name that `topicloom.models` offers."""

from topicloom.models.library.lda import LDA
from topicloom.models.library.lifelong import AMC, AMCM, DFLDA, GKLDA, LTM, MCLDA, Knowledge, Weave

__all__ = ["AMC", "AMCM", "DFLDA", "GKLDA", "LDA", "LTM", "MCLDA", "Knowledge", "Weave"]
