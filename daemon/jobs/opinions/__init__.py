"""Reviews are read for aspects and sentiment."""

from topicloom.daemon.jobs.opinions.fitting import FitOpinions
from topicloom.daemon.jobs.opinions.labelling import LabelReviews
from topicloom.daemon.jobs.opinions.polarity import LearnPolarity
from topicloom.daemon.jobs.opinions.themes import FindThemes, JoinThemes
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (
    LearnPolarity(),
    FitOpinions(),
    LabelReviews(),
    FindThemes(),
    JoinThemes(),
)
