"""Commands that repeat the experiments of the Topic Chains study."""

from itertools import pairwise
from typing import Annotated

from topicloom.daemon.commands.command import Help, local
from topicloom.daemon.commands.news.reading import choice
from topicloom.daemon.commands.session import Session
from topicloom.errors import TopicloomError, UsageError
from topicloom.models.evaluation.news_results import MeasureTrial, WindowEffect


class NewsStudies(Session):
    @local("evaluate similarity")
    def evaluate_similarity(
        self, *, slices: Annotated[int, Help("Use this many of the latest slices")] = 28
    ) -> list[MeasureTrial]:
        """Compare the six measures by the replace-five-topics test; a smaller rise is better."""
        from topicloom.daemon.jobs.news.summarising import news_language
        from topicloom.daemon.progress import progress_bar
        from topicloom.knowledge.news import linking
        from topicloom.knowledge.news import slices as stored
        from topicloom.models.evaluation.news import compare_measures, replace_five
        from topicloom.models.news.prose import Prose

        db, trials = self.db, []
        with db.snapshot():
            span = linking.latest_span(db, _at_least_two(slices))
            pairs = list(zip(span.starts, pairwise(span.fits), strict=False))
            with progress_bar("slices", len(pairs)) as advance:
                for starts, fits in pairs:
                    _, sample = stored.sample(db, starts)
                    prose = Prose.read(sample, news_language(db).code)
                    earlier, later = (stored.load_model(db, fit) for fit in fits)
                    if earlier and later and len(prose.words):
                        trials.append(replace_five(prose, earlier, later))
                    advance(1)
        if not trials:
            raise TopicloomError(_TOO_FEW)
        return compare_measures(trials)

    @local("evaluate window")
    def evaluate_window(
        self,
        *,
        similarity: Annotated[str | None, Help("Try the published rule with this measure")] = None,
        slices: Annotated[int, Help("Use this many of the latest slices")] = 28,
    ) -> list[WindowEffect]:
        """Show how windows of 1 to 6 slices would shape the chains. Nothing is changed."""
        from topicloom.knowledge.news import linking
        from topicloom.models.evaluation.news import window_effect
        from topicloom.models.news.linking import Rule
        from topicloom.models.news.registry import MEASURES

        news = self.configured.news
        measure = choice("similarity", similarity, tuple(MEASURES)) or news.similarity
        rule = Rule(measure, threshold=news.threshold if measure == news.similarity else None)
        with self.db.snapshot():
            span = linking.latest_span(self.db, _at_least_two(slices))
            topics = linking.load_span(self.db, span, by_words=bool(measure))
        if len(topics) < 2:
            raise TopicloomError(_TOO_FEW)
        return [window_effect(topics, rule, window) for window in range(1, 7)]


_TOO_FEW = "This needs two fitted slices. Ingest more news, then run `topicloom tick --flush`."


def _at_least_two(slices: int) -> int:
    if not 2 <= slices < 2**31:
        raise UsageError("--slices must be at least 2")
    return slices
