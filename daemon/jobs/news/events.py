"""Articles join events as they arrive, and are grouped anew when their slice is fitted."""

from functools import partial

from topicloom.daemon.jobs.news.slices import FitSlice
from topicloom.daemon.jobs.news.summarising import summarise_events
from topicloom.daemon.jobs.stage import Direct, Records, Stage, Tick, Work
from topicloom.knowledge import erasure, queue
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import episodes, events
from topicloom.knowledge.queue import Job
from topicloom.models.news.events import group_articles, join_episodes
from topicloom.models.news.types import GroupedBatch

# A larger slice is settled only once it has ended, since its new articles wait meanwhile.
MOST_SETTLED_WHILE_OPEN = 20_000


class SettleEvents(Stage):
    kind = "settle events"

    def due(self, tick: Tick) -> list[str]:
        if not (unsettled := episodes.unsettled_slices(tick.db)):
            return []
        asked = {target for _, target in queue.ready_jobs(tick.db, FitSlice.kind, tick.now)}
        asked.update(erasure.targets_to_refit(tick.db, FitSlice.kind))
        fitting = set(FitSlice().due(tick))
        return [
            starts
            for starts, n_articles, ends, frozen in unsettled
            if tick.flush
            or frozen
            or starts in asked
            or (starts in fitting and (n_articles <= MOST_SETTLED_WHILE_OPEN or ends <= tick.now))
        ]

    def gather(self, tick: Tick, job: Job) -> Direct:
        return Direct(partial(episodes.dissolve, tick.db, job.target))


class GroupArticles(Stage):
    kind = "group articles"
    table = "articles"
    prompt = repeats = True

    def due(self, tick: Tick) -> list[str]:
        return episodes.ungrouped_slices(tick.db)

    def reads(self, db: Database, target: str) -> Records:
        return Records("articles", episodes.next_keys(db, target))

    def gather(self, tick: Tick, job: Job) -> Work[GroupedBatch] | None:
        if (batch := episodes.next_batch(tick.db, job.target)) is None:
            return None
        given = batch.articles, batch.times, list(batch.episodes.values()), batch.sketches
        return Work(
            partial(group_articles, *given, tick.settings.news.language),
            partial(episodes.save_grouping, tick.db, batch),
        )


class JoinEpisodes(Stage):
    kind = "join events"
    table = "articles"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        return episodes.unjoined_borders(tick.db)

    def gather(self, tick: Tick, job: Job) -> Work[list[tuple[int, int]]] | Direct:
        earlier, later = episodes.beside(tick.db, job.target)
        save = partial(episodes.save_joins, tick.db, job.target)
        if not (earlier and later):
            return Direct(partial(save, []))
        return Work(partial(join_episodes, earlier, later), save)


class NameEvents(Stage):
    kind = "name events"
    table = "articles"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        return episodes.unnamed_slices(tick.db)

    def gather(self, tick: Tick, job: Job) -> Direct:
        def publish() -> None:
            events.name_episodes(tick.db, events.unnamed(tick.db, job.target))
            summarise_events(tick.db)

        return Direct(publish)
