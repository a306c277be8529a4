"""Chains are linked again from the earliest slice that changed."""

from functools import partial

from topicloom.daemon.jobs.news.summarising import summarise_chains
from topicloom.daemon.jobs.stage import Direct, Stage, Tick, Work
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.news import linking, summaries
from topicloom.knowledge.queue import Job
from topicloom.models.news.linking import Rule, link_slices
from topicloom.models.news.types import Linking


class LinkChains(Stage):
    kind = "chains"
    subject = "store"

    def due(self, tick: Tick) -> list[str]:
        changed = linking.first_unlinked(tick.db) or summaries.any_stale(tick.db)
        return [WHOLE_STORE] if changed else []

    def gather(self, tick: Tick, job: Job) -> Work[Linking] | Direct:
        db, news = tick.db, tick.settings.news
        since = linking.EVER if job.requested else linking.first_unlinked(db)
        if since is None:
            return Direct(partial(summarise_chains, db))
        rule = Rule(news.similarity, news.window, news.threshold)
        span = linking.span_from(db, since, rule.reach)

        def publish(result: Linking) -> None:
            linking.save_linking(db, span, result)
            summarise_chains(db)

        topics = linking.load_span(db, span, by_words=bool(rule.measure))
        return Work(partial(link_slices, topics, rule), publish)
