"""Commands that compare topic models on a domain."""

from pathlib import Path
from typing import Annotated

from topicloom.daemon.commands.command import DomainName, Help, local
from topicloom.daemon.commands.session import Session
from topicloom.knowledge.domains import find_domain
from topicloom.models.evaluation.lifelong_results import JudgedModel, ScoredModel


class LifelongStudies(Session):
    @local("evaluate topics")
    def evaluate_topics(
        self,
        domain: DomainName,
        *,
        model: Annotated[list[str] | None, Help("A model to fit; repeat it. Default: all")] = None,
        topics: Annotated[int | None, Help("Topics in each fit; default: as configured")] = None,
        reviews: Annotated[int | None, Help("Fit on this many; default: half, up to 1000")] = None,
        earlier: Annotated[int | None, Help("Learn from this many domains, the most alike")] = None,
        questionnaire: Annotated[Path | None, Help("Also write this CSV file for judges")] = None,
        seed: Annotated[int, Help("Seeds the split and the fits")] = 0,
    ) -> list[ScoredModel]:
        """Fit topic models on some of a domain's reviews, and score them on the others."""
        from topicloom.daemon.evaluation.lifelong import TopicStudy

        topics = self.configured.reviews.topics if topics is None else topics
        study = TopicStudy(model, topics, reviews, earlier, seed)
        return study.run(self.db, find_domain(self.db, domain), questionnaire)

    @local("evaluate topic-answers")
    def evaluate_topic_answers(
        self,
        key: Annotated[Path, Help("The .key.json file of `evaluate topics --questionnaire`")],
        sheets: Annotated[list[Path], Help("The filled-in sheets, one for each judge")],
        *,
        encoding: Annotated[str | None, Help("The sheets' encoding, if it is not UTF-8")] = None,
    ) -> list[JudgedModel]:
        """Score the judges' answers: coherent topics, and precision at 5 and 10 words."""
        from topicloom.daemon.evaluation.topic_questions import score_answers

        return score_answers(Path(key), [Path(sheet) for sheet in sheets], encoding)
