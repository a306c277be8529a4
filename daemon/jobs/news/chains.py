"""Chains are linked again from the earliest slice that changed, and sorted into subjects."""

from functools import partial

from topicloom.daemon.jobs.news.summarising import news_language, refresh
from topicloom.daemon.jobs.stage import Stage, Tick, Work
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.news import linking, subjects
from topicloom.knowledge.queue import Job
from topicloom.models.news.labels import subject_label, term_spread
from topicloom.models.news.linking import Rule, link_slices
from topicloom.models.news.params import SUBJECTS
from topicloom.models.news.subjects import find_subjects
from topicloom.models.news.types import Linking


class LinkChains(Stage):
    kind = "chains"
    subject = "store"

    def due(self, tick: Tick) -> list[str]:
        changed = linking.first_unlinked(tick.db) and not linking.anchors_unplaced(tick.db)
        return [WHOLE_STORE] if changed else []

    def gather(self, tick: Tick, job: Job) -> Work[Linking] | None:
        db, news = tick.db, tick.settings.news
        since = linking.EVER if job.requested else linking.first_unlinked(db)
        if since is None:
            return None
        rule = Rule(news.similarity, news.window, news.threshold)
        span = linking.span_from(db, since, rule.reach)

        def publish(result: Linking) -> None:
            linking.save_linking(db, span, result)
            refresh(db)

        topics = linking.load_span(db, span, by_words=bool(rule.measure))
        return Work(partial(link_slices, topics, rule), publish)


class SortChains(Stage):
    kind = "subjects"
    repeats = True
    live_rest = 30  # it sorts every chain anew, however few have changed

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if subjects.any_unsorted(tick.db) else []

    def gather(self, tick: Tick, job: Job) -> Work[list[int]]:
        db = tick.db
        chains = subjects.latest_chains(db, SUBJECTS.most_chains)

        def publish(groups: list[int]) -> None:
            changed = subjects.save(db, dict(zip(chains, groups, strict=True)))
            everywhere, language = term_spread(chains.values()), news_language(db)
            for id_ in changed:
                label = subject_label(subjects.members(db, id_), everywhere, language)
                subjects.set_label(db, id_, label)

        return Work(partial(find_subjects, [terms for *_, terms in chains.values()]), publish)
