"""Commands that compare the opinion models. They fit in this process, and store nothing."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from topicloom.daemon.commands.command import DomainName, Help, local
from topicloom.daemon.commands.session import Session
from topicloom.daemon.evaluation.opinion_results import (
    IntrusionScore,
    ModelScores,
    Questionnaire,
    SummaryScore,
)
from topicloom.daemon.progress import progress_bar
from topicloom.errors import NotFoundError, TopicloomError, UsageError
from topicloom.knowledge.domains import find_domain

if TYPE_CHECKING:
    from topicloom.models.opinions.types import OpinionFit, OpinionInputs

_FEWEST_REVIEWS = 10
_MOST_TOPICS = 500
_STUDIED = ["facet", "asum", "htmm", "htsm"]

StudiedModels = Annotated[
    list[str] | None, Help("A model to include; repeat it. Default: facet, asum, htmm and htsm")
]
Sheet = Annotated[Path, Help("The CSV file to write for the judges; its key is written beside it")]
Seed = Annotated[int, Help("Seeds the fits and every random choice")]


class OpinionStudies(Session):
    @local("evaluate opinions")
    def evaluate_opinions(
        self,
        domain: DomainName,
        *,
        model: Annotated[list[str] | None, Help("A model to fit; repeat it. Default: all")] = None,
        topics: Annotated[list[int] | None, Help("A number of aspects to try; repeat it")] = None,
        train: Annotated[
            list[float] | None, Help("A share of the training reviews to try, up to 1; repeat it")
        ] = None,
        judged: Annotated[
            str | None,
            Help("Each aspect's right words, as in a seeds file, for precision", from_file=True),
        ] = None,
        top: Annotated[int, Help("The n of precision at n, up to 30")] = 10,
        seed: Seed = 0,
    ) -> list[ModelScores]:
        """Set the opinion models and baselines side by side, on a held-out fifth of a domain."""
        from topicloom.daemon.intake.seed_files import read_seeds
        from topicloom.models.evaluation.opinions.comparison import ModelComparison
        from topicloom.models.opinions.registry import OPINION_MODELS
        from topicloom.models.opinions.types import TOP_WORDS

        names, shares = _known(model or list(OPINION_MODELS)), sorted(set(train or [1.0]))
        if not all(0 < share <= 1 for share in shares):
            raise UsageError("--train is a share above 0 and up to 1, such as 0.25")
        if not 1 <= top <= TOP_WORDS:
            raise UsageError(f"--top is from 1 to {TOP_WORDS}")
        right_words = None if judged is None else read_seeds(judged, str.casefold, sentiment=False)
        inputs, _ = self._study_inputs(domain, seed)
        fewest = max(len(inputs.aspect_seeds), 1)
        if not all(fewest <= n <= _MOST_TOPICS for n in topics or ()):
            raise UsageError(
                f"--topics is from {fewest} to {_MOST_TOPICS}, seeded aspects included"
            )
        comparison = ModelComparison(inputs, shares[0], right_words, top)
        baselines = comparison.baselines().items()
        rows: list[ModelScores] = [{"model": name, **measures} for name, measures in baselines]
        runs = list(product(sorted(set(topics or [inputs.n_aspects])), shares, ["lda", *names]))
        with progress_bar("Fitting", len(runs)) as advance:
            for n_aspects, share, name in runs:
                given = comparison.training(share, n_aspects)
                if name == "lda":
                    measures = comparison.measure_lda(given)
                else:
                    measures = comparison.measure(OPINION_MODELS[name], given)
                n = len(given.text.texts)
                rows.append({"model": name, "topics": n_aspects, "trained_on": n, **measures})
                advance(1)
        return _tabulate(rows, top)

    @local("evaluate intrusion")
    def evaluate_intrusion(
        self,
        domain: DomainName,
        sheet: Sheet,
        *,
        model: StudiedModels = None,
        questions: Annotated[int, Help("At most this many for each model")] = 20,
        seed: Seed = 0,
    ) -> Questionnaire:
        """Export a word-intrusion questionnaire: judges find the two words that do not belong."""
        from topicloom.daemon.evaluation.opinion_questions import INTRUSION, intrusion_questions
        from topicloom.daemon.evaluation.questionnaires import check_free, write_questionnaire

        if questions < 1:
            raise UsageError("--questions must be at least 1")
        check_free(sheet := Path(sheet))
        inputs, _ = self._study_inputs(domain, seed)
        asked = intrusion_questions(_fit_each(_known(model or _STUDIED), inputs), questions, seed)
        return write_questionnaire(sheet, INTRUSION, asked, seed)

    @local("evaluate summaries")
    def evaluate_summaries(
        self,
        domain: DomainName,
        sheet: Sheet,
        *,
        model: StudiedModels = None,
        item: Annotated[list[str] | None, Help("Summarise this item; repeat it")] = None,
        seed: Seed = 0,
    ) -> Questionnaire:
        """Export the models' summaries, interleaved: judges pick the most telling sentences."""
        from topicloom.daemon.evaluation.opinion_questions import SUMMARIES, summary_questions
        from topicloom.daemon.evaluation.questionnaires import check_free, write_questionnaire

        check_free(sheet := Path(sheet))
        if len(names := _known(model or _STUDIED)) < 2:
            raise UsageError("interleaving takes at least two models: repeat --model")
        inputs, items = self._study_inputs(domain, seed)
        if unknown := [each for each in item or () if each not in items]:
            raise NotFoundError(f"No review names the item {unknown[0]!r}; see `topicloom items`.")
        subjects = {each: [own == each for own in items] for each in item or ()}
        subjects = subjects or {find_domain(self.db, domain): [True] * len(items)}
        asked = summary_questions(_fit_each(names, inputs), inputs, subjects)
        return write_questionnaire(sheet, SUMMARIES, asked, seed)

    @local("evaluate answers")
    def evaluate_answers(
        self,
        key: Annotated[Path, Help("The .key.json file of an intrusion or summaries sheet")],
        sheets: Annotated[list[Path], Help("The filled-in sheets, one for each judge")],
        *,
        encoding: Annotated[str | None, Help("The sheets' encoding, if it is not UTF-8")] = None,
    ) -> list[IntrusionScore] | list[SummaryScore]:
        """Score the judges' answers to a word-intrusion or interleaved-summary questionnaire."""
        from topicloom.daemon.evaluation import opinion_questions as asked
        from topicloom.daemon.evaluation.questionnaires import read_answers

        studies = [asked.INTRUSION, asked.SUMMARIES]
        study, answers = read_answers(Path(key), list(map(Path, sheets)), studies, encoding)
        score = asked.score_intrusion if study == asked.INTRUSION else asked.score_summaries
        return score(answers)

    def _study_inputs(
        self, domain: str, seed: int
    ) -> tuple["OpinionInputs", tuple[str | None, ...]]:
        """With each review's item."""
        from topicloom.daemon.jobs.opinions.inputs import opinion_inputs
        from topicloom.knowledge.opinions.polarity import polarity_for
        from topicloom.knowledge.opinions.samples import sample_reviews

        if seed < 0:
            raise UsageError("--seed cannot be negative")
        with self.db.snapshot():
            name = find_domain(self.db, domain)
            reviews = sample_reviews(self.db, name)
            inputs = opinion_inputs(self.db, self.configured, name, seed, reviews)
            inputs = replace(inputs, polarity=polarity_for(self.db, name).unpacked())
        if (n := len(inputs.text.texts)) < _FEWEST_REVIEWS:
            raise TopicloomError(
                f"{name!r} has {n} tokenised reviews, and a comparison needs {_FEWEST_REVIEWS}. "
                "New reviews are tokenised by `topicloom tick`; pruned ones cannot be used."
            )
        return inputs, reviews.items


def _known(names: list[str]) -> list[str]:
    from topicloom.models.opinions.registry import OPINION_MODELS

    if unknown := [name for name in names if name not in OPINION_MODELS]:
        choices = ", ".join(OPINION_MODELS)
        raise UsageError(f"{unknown[0]!r} is not an opinion model: choose from {choices}")
    return list(dict.fromkeys(names))


def _fit_each(names: list[str], inputs: "OpinionInputs") -> dict[str, "OpinionFit"]:
    from topicloom.models.opinions.registry import OPINION_MODELS

    fits = {}
    with progress_bar("Fitting", len(names)) as advance:
        for name in names:
            fits[name] = OPINION_MODELS[name].fit(inputs)
            advance(1)
    return fits


def _tabulate(rows: list[ModelScores], top: int) -> list[ModelScores]:
    """Every row gets the same columns, less those that the domain gives no way to measure."""
    columns = dict.fromkeys(name for row in reversed(rows) for name in row)
    kept = [name for name in columns if any(row.get(name) is not None for row in rows)]
    return [
        {name.replace("precision", f"precision_at_{top}"): row.get(name) for name in kept}
        for row in rows
    ]
