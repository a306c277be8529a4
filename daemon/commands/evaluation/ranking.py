"""The command that compares ways of ranking aspects."""

from pathlib import Path
from typing import Annotated

from topicloom.daemon.commands.command import DomainName, Help, local
from topicloom.daemon.commands.session import Session
from topicloom.knowledge.domains import find_domain
from topicloom.models.ranking.types import RankingStudy


class RankingStudies(Session):
    @local("evaluate ranking")
    def evaluate_ranking(
        self,
        domain: DomainName,
        *,
        grades: Annotated[Path | None, Help("A table with columns aspect and grade")] = None,
        terms: Annotated[Path | None, Help("A table of true aspects, in a column term")] = None,
        phrases: Annotated[
            bool, Help("Take noun phrases for aspects, found now in the reviews")
        ] = False,
    ) -> RankingStudy:
        """Compare ways of ranking aspects, by NDCG given grades, and of finding them."""
        from topicloom.daemon.evaluation.ranking import evaluate_finders, evaluate_rankers

        with self.db.snapshot():
            domain = find_domain(self.db, domain)
            scores = evaluate_rankers(self.db, domain, grades, phrases=phrases)
            if terms:
                scores["identification"] = evaluate_finders(self.db, domain, terms)
        return scores
