"""The command that compares ways of matching."""

from topicloom.daemon.commands.command import local
from topicloom.daemon.commands.session import Session
from topicloom.errors import TopicloomError
from topicloom.models.matching.types import MatcherScores


class MatchingStudies(Session):
    @local("evaluate matching")
    def evaluate_matching(self) -> MatcherScores:
        """Compare the ways of matching, on half of the reviews whose item is an object's id."""
        from topicloom.knowledge.matching.inputs import load_inputs
        from topicloom.models.evaluation.matching import compare_matchers
        from topicloom.models.text.language import language_named

        with self.db.snapshot():
            _, catalogue, examples = load_inputs(self.db)
        if len(examples.attributed) < 2:
            raise TopicloomError(
                "This needs objects, and reviews whose `item` is an object's id. "
                "Ingest both, then run `topicloom tick --flush`."
            )
        stop_words = language_named(self._review_language()).stop_words
        return compare_matchers(catalogue, examples, stop_words, self.configured.schedule.seed)
