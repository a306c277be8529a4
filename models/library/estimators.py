"""Every name that `topicloom.models` offers."""

from topicloom.models.library.knowledge import Knowledge
from topicloom.models.library.lda import LDA
from topicloom.models.library.lifelong import AMC, AMCM, DFLDA, GKLDA, LTM, MCLDA, Weave
from topicloom.models.library.opinions import ASUM, HTMM, HTSM, JST, MESAS, SAS, SLDA, TSM, Facet

__all__ = ["AMC", "AMCM", "DFLDA", "GKLDA", "LDA", "LTM", "MCLDA", "Knowledge", "Weave"]
__all__ += ["ASUM", "HTMM", "HTSM", "JST", "MESAS", "SAS", "SLDA", "TSM", "Facet"]
