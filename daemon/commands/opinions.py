"""Commands about aspects and sentiment."""

from typing import Annotated

from topicloom.daemon.commands.command import DomainName, Help, query, write
from topicloom.daemon.commands.session import Session
from topicloom.errors import UsageError
from topicloom.knowledge import fits
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import ensure_domain, find_domain
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.current import Reading, clause_rows
from topicloom.knowledge.opinions.queries import OpinionQueries
from topicloom.knowledge.opinions.seeds import SeedKind, load_seeds, save_seeds, seeds_version

Sentiment = Annotated[bool, Help("The lists named positive and negative, in place of aspects")]

_LONGEST_TEXT = 100_000


class OpinionCommands(Session, OpinionQueries):
    @write("seeds set")
    def seeds_set(
        self,
        domain: DomainName,
        file: Annotated[str, Help("JSON or TOML: each aspect's list of words", from_file=True)],
        *,
        sentiment: Sentiment = False,
    ) -> Row:
        """Name a domain's aspects, each by a few words or phrases. It may have no reviews yet."""
        from topicloom.daemon.intake.seed_files import read_seeds
        from topicloom.models.opinions.seeds import speller
        from topicloom.models.text.reviews import tokenise_reviews

        spell = speller(tokenise_reviews([]), self._review_language())
        seeds = read_seeds(file, spell, sentiment=sentiment)
        with self.db.transaction():
            return self._replace_seeds(ensure_domain(self.db, domain), seeds, sentiment)

    @write("seeds clear")
    def seeds_clear(self, domain: DomainName, *, sentiment: Sentiment = False) -> Row:
        """Remove a domain's seeds, so that its aspects are found from its reviews alone."""
        with self.db.transaction():
            return self._replace_seeds(find_domain(self.db, domain), {}, sentiment)

    @query("seeds show", "This domain has no seeds. `topicloom seeds set` gives it some.")
    def seeds_show(self, domain: DomainName) -> list[Row]:
        """A domain's seeds, and once it is fitted with them, those that no review uses."""
        name = find_domain(self.db, domain)
        fitted = fits.current_fit(self.db, OPINIONS, name) and not seeds_version(self.db, name)
        absent = Reading.of(self.db, name).absent_seeds() if fitted else None
        kinds: tuple[SeedKind, ...] = ("aspect", "sentiment")
        return [
            {"kind": kind, "name": group, "words": words}
            | {"absent": absent and [word for word in words if word in absent]}
            for kind in kinds
            for group, words in load_seeds(self.db, name, kind).items()
        ]

    @query("label")
    def label(self, domain: DomainName, text: Annotated[str, Help("A review's text")]) -> Row:
        """Read any text with a domain's current model, and store nothing."""
        from topicloom.daemon.jobs.opinions.labelling import label_reviews
        from topicloom.knowledge.opinions.fitted import packed_parameters
        from topicloom.models.text.reviews import RawReview, tokenise_reviews

        if len(text) > _LONGEST_TEXT:
            raise UsageError(f"`label` reads at most {_LONGEST_TEXT:,} characters; ingest the rest")
        reading = Reading.of(self.db, domain)
        try:
            review = tokenise_reviews([RawReview(text=text)], self._review_language())
        except ValueError as error:  # a script that cannot be segmented
            raise UsageError(str(error)) from None
        parameters = packed_parameters(self.db, reading.fit)
        ((polarity, _, clauses),) = label_reviews(reading.model, parameters, review)
        rows = clause_rows(clauses, review.texts[0], reading.names)
        return {"model": reading.model, "polarity": polarity, "clauses": rows}

    def _review_language(self) -> str:
        """The one that the store's reviews were read in, if any have been."""
        stored = self.db.fact("layout", {}).get("reviews.language")
        return str(stored or self.configured.reviews.language)

    def _replace_seeds(self, domain: str, seeds: dict[str, list[str]], sentiment: bool) -> Row:
        if fits.changes(self.db, "domain", domain) is None:
            raise UsageError(f"{domain!r} was pruned, so it has no text to fit with other seeds")
        changed = save_seeds(self.db, domain, "sentiment" if sentiment else "aspect", seeds)
        return {
            "domain": domain,
            "next": "The next tick that has its reviews will use this."
            if changed
            else "No change.",
            "seeds": [{"name": name, "words": words} for name, words in seeds.items()],
        }
