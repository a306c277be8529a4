"""Topic models side by side on one domain. The fits run in this process, and are not stored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicloom.daemon.evaluation.questionnaires import check_free
from topicloom.daemon.evaluation.topic_questions import write_questions
from topicloom.daemon.progress import progress_bar
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong.evidence import earlier_domains
from topicloom.knowledge.lifelong.terms import review_terms
from topicloom.knowledge.lifelong.verified import rules_in_force
from topicloom.models.core.corpus import Corpus
from topicloom.models.evaluation.lifelong import controls, scores
from topicloom.models.evaluation.lifelong_results import ScoredModel
from topicloom.models.lifelong import TOPIC_LIMIT, TOPIC_MODELS, WITHOUT_KNOWLEDGE
from topicloom.models.lifelong.fitting import task_for
from topicloom.models.lifelong.task import Task

USUAL_REVIEWS = 1000


@dataclass(frozen=True)
class TopicStudy:
    models: list[str] | None
    n_topics: int | None
    n_reviews: int | None  # to fit on
    n_earlier: int | None
    seed: int

    def __post_init__(self) -> None:
        if unknown := [name for name in self.models or () if name not in TOPIC_MODELS]:
            choices = ", ".join(TOPIC_MODELS)
            raise UsageError(f"{unknown[0]!r} is not a topic model: choose from {choices}")
        if self.n_topics is not None and not 1 <= self.n_topics <= TOPIC_LIMIT:
            raise UsageError(f"--topics is from 1 to {TOPIC_LIMIT}")
        if min(self.n_earlier or 0, self.seed) < 0:
            raise UsageError("--earlier and --seed cannot be negative")

    def run(self, db: Database, domain: str, sheet: Path | None) -> list[ScoredModel]:
        if sheet:
            check_free(Path(sheet))
        with db.snapshot():
            task, unseen = self._split(db, domain)
        names, fits = list(dict.fromkeys(self.models or TOPIC_MODELS)), {}
        with progress_bar("Fitting", len(names)) as advance:
            for name in names:
                fits[name] = TOPIC_MODELS[name](task)
                advance(1)
        informed = fits.keys() - {WITHOUT_KNOWLEDGE}
        rows: list[ScoredModel] = [
            {
                "model": name,
                "topics": task.n_topics,
                "earlier_domains": len(task.earlier) if name in informed else 0,
                "links": sum(check.accepted for check in fitted.checks),
                **scores(fitted, task, unseen),
            }
            for name, fitted in (fits | controls(task)).items()
        ]
        if sheet:
            write_questions(Path(sheet), fits, self.seed)
        return rows

    def _split(self, db: Database, domain: str) -> tuple[Task, Corpus]:
        reviews = review_terms(db, domain)
        n = reviews.n_documents
        if n < 2:
            raise TopicloomError(
                f"{domain!r} has {n} tokenised reviews, too few to hold any out. New reviews are "
                "tokenised by `topicloom tick`; pruned ones cannot be used."
            )
        n_fitted = min(n // 2, USUAL_REVIEWS) if self.n_reviews is None else self.n_reviews
        if not 1 <= n_fitted < n:
            raise UsageError(f"--reviews is from 1 to {n - 1}, so that some are left to score on")
        fitted, unseen = np.split(np.random.default_rng(self.seed).permutation(n), [n_fitted])
        given = reviews.select(np.sort(fitted)).compact()
        earlier = earlier_domains(db, domain, given)[: self.n_earlier]
        task = task_for(given, self.n_topics, self.seed, earlier, rules_in_force(db, domain))
        if task is None:
            raise TopicloomError(f"those reviews of {domain!r} hold no word to make a topic of")
        return task, reviews.select(unseen).by_sentence()
