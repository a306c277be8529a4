"""Articles join events, slices are fitted, their topics extend chains, and those form subjects."""

from topicloom.daemon.jobs.news.chains import LinkChains, SortChains
from topicloom.daemon.jobs.news.events import GroupArticles, JoinEpisodes, NameEvents, SettleEvents
from topicloom.daemon.jobs.news.redacting import RedactSlices
from topicloom.daemon.jobs.news.slices import FitSlice, PlaceArticles
from topicloom.daemon.jobs.news.summarising import Summarise
from topicloom.daemon.jobs.news.tokenising import TokeniseArticles
from topicloom.daemon.jobs.search import IndexArticles
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (
    TokeniseArticles(),
    RedactSlices(),
    SettleEvents(),
    GroupArticles(),
    JoinEpisodes(),
    NameEvents(),
    FitSlice(),
    PlaceArticles(),
    LinkChains(),
    Summarise(),
    SortChains(),
    IndexArticles(),
)
