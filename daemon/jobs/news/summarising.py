"""What follows from articles' events and topics' chains is worked out when they change."""

from functools import partial
from itertools import starmap

from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.languages import default_language
from topicloom.knowledge.news import corrections, events, filing, recent, summaries
from topicloom.knowledge.queue import Job
from topicloom.models.news.labels import key_names, list_label, phrase_label
from topicloom.models.news.titles import headline, is_report, title_worth
from topicloom.models.news.trends import find_trends
from topicloom.models.text.language import Language, language_named

KEY_NAMES = 6
CHAIN_HEADLINES = 200  # read for a label


class Summarise(Stage):
    kind = "summarise news"
    table = "articles"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if summaries.any_stale(tick.db) else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        return Direct(partial(refresh, tick.db))


def refresh(db: Database) -> None:
    """Bring events' summaries, every article's chain, and chains' summaries up to date."""
    corrections.forget_departed(db)
    summarise_events(db)
    _file_events(db)
    language = news_language(db)
    for chain in summaries.take_stale(db):
        _summarise_chain(db, chain, language)
    trends = find_trends(recent.recent_volumes(db, Filter()))
    recent.save_trends(db, {chain: trend for chain, (trend, _) in trends.items()})


def summarise_events(db: Database) -> None:
    stale, told = events.take_stale(db), []
    for event, reports in events.reports(db, stale):
        # Previews may come days before, so it broke when a quarter of its reports were out.
        broke = reports[len(reports) // 4].day
        best = max(reports, key=partial(_standing, broke)) if reports[1:] else reports[0]
        names = key_names(
            (report.names.split("\t") for report in reports if report.names), KEY_NAMES
        )
        told.append((event, best.key, headline(best.title, best.opening), names))
    events.save_summaries(db, stale, told)


def news_language(db: Database) -> Language:
    return language_named(default_language(db, "news"))


def _standing(broke: float, report: events.EventMember) -> tuple[bool, bool, bool, float]:
    """A lone article of an episode is wholly typical of it, which says nothing."""
    worth = title_worth(report.title or "", report.centrality, abs(report.day - broke))
    return bool(report.title), is_report(report.title), report.n_fellows > 1, worth


def _file_events(db: Database) -> None:
    """Under the chain of their articles' topics, and then as people's moves say, in their order."""
    chains, corrected = filing.elected(db, filing.take_unfiled(db)), []
    for move in filing.moves(db) if chains else ():
        moved = filing.moved_events(db, move)
        open_ = [event for event, chain in chains.items() if chain in (move.left_chain, None)]
        following = _following(db, move, moved, filing.later_events(db, move, open_))
        for event in chains.keys() & {*moved, *following}:
            chains[event] = move.target
            corrected.append(event)
    filing.save(db, chains, corrected)


def _following(db: Database, move: filing.Move, moved: list[int], later: list[int]) -> list[int]:
    if not (moved and later):
        return []
    # Only here does a correction's command need NumPy.
    from topicloom.knowledge.news.episodes import of_events
    from topicloom.models.news.events import followers

    stayed = [event for event in filing.stayed_events(db, move) if event not in moved]
    examples, others, asked = (of_events(db, e) for e in (moved[: filing.COMPARED], stayed, later))
    follows = followers(*(list(found.values()) for found in (examples, others, asked)))
    return [event for event, does in zip(asked, follows, strict=True) if does]


def _summarise_chain(db: Database, chain: int, language: Language) -> None:
    """The chain is labelled with a phrase, and each period with its main event's headline."""
    if (periods := summaries.count_periods(db, chain)) is None:
        summaries.save(db, chain, None, None)
        return
    terms = summaries.keywords(db, chain)
    titles = list(starmap(headline, summaries.headlines(db, chain, CHAIN_HEADLINES)))
    label = phrase_label(titles, terms, language) or list_label(terms, language)
    for starts in periods:
        then = summaries.main_headline(db, chain, starts) or label
        summaries.label_period(db, chain, starts, then)
    summaries.save(db, chain, label, terms)
