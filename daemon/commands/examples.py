"""Commands by which people teach a domain by example."""

import json
from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query, write
from topicloom.daemon.commands.teaching import (
    NEXT,
    TeachingCommands,
    called_now,
    own_name,
    refuse_if_pruned,
)
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.domains import ensure_domain, find_domain
from topicloom.knowledge.opinions import results, seeds, teaching
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.paging import Page
from topicloom.models.opinions.corrections import OTHER, Example

ReviewId = Annotated[str, Help("The review's id")]


class ShownExample(TypedDict):
    id: int
    text: str
    aspects: list[str] | None
    polarity: str | None
    review_id: str | None  # if it was copied from a review's clause


class ExamplesChanged(TypedDict):
    domain: str
    changed: int
    examples: int  # that the domain now has
    new_aspects: list[str]  # that only examples name
    next: str


class ClauseSet(ShownExample):
    domain: str
    next: str


class ExampleCommands(TeachingCommands):
    @write("examples add")
    def examples_add(
        self,
        domain: DomainName,
        file: Annotated[
            str, Help("CSV or JSON lines: text, and aspect, polarity or both", from_file=True)
        ],
    ) -> ExamplesChanged:
        """Teach by example: remarks with their right aspect (or `other`), polarity, or both."""
        from topicloom.daemon.intake.example_files import read_examples

        examples = read_examples(file)
        with self.db.transaction():
            return self._teach(ensure_domain(self.db, domain), examples)

    @write("clause set")
    def clause_set(
        self,
        domain: DomainName,
        id: ReviewId,
        clause: Annotated[int, Help("The clause's number, as `review` lists it")],
        *,
        aspect: Annotated[
            list[str] | None, Help("Its right aspect, or `other`; repeat it for more")
        ] = None,
        side: Annotated[results.Side | None, Help("Its right side")] = None,
    ) -> ClauseSet:
        """Correct a review's clause. It becomes an example, in place of any of the same text."""
        from topicloom.daemon.intake.example_files import read_examples

        if not (aspect or side):
            raise UsageError("give the clause's right aspect, its right side, or both")
        with self.db.transaction():
            current = CurrentOpinions.of(self.db, domain)
            refuse_if_pruned(self.db, current.domain)
            texts = [each["text"] for each in current.review(id)["clauses"]]
            if not (0 <= clause < len(texts) and texts[clause]):
                raise NotFoundError(f"review {id!r} has no clause {clause}; `review` lists them")
            names = [aspect] if isinstance(aspect, str) else aspect or [""]
            rows = [{"text": texts[clause], "aspect": name, "polarity": side} for name in names]
            (example,) = read_examples(json.dumps(rows))
            taught = self._teach(current.domain, [example], id)
            (shown,) = (e for e in self.examples(current.domain) if e["text"] == example.text)
            return {"domain": current.domain, **shown, "next": taught["next"]}

    @query("examples", "This domain has no examples. `topicloom examples add` gives it some.")
    def examples(
        self, domain: DomainName, *, limit: Limit = None, offset: Offset = 0
    ) -> list[ShownExample]:
        """The examples that a domain was given."""
        domain = find_domain(self.db, domain)
        called, origins = called_now(self.db, domain), teaching.example_origins(self.db, domain)
        listed = sorted(teaching.load_examples(self.db, domain).items())
        return [
            {
                "id": key,
                "text": text,
                "aspects": None
                if aspects is None
                else sorted({called[name] or OTHER for name in aspects} or {OTHER}),
                "polarity": None if polarity is None else results.SIDES[polarity],
                "review_id": origins.get(key),
            }
            for key, (text, aspects, polarity) in listed[Page.of(limit, offset).span]
        ]

    @write("examples remove")
    def examples_remove(
        self,
        domain: DomainName,
        ids: Annotated[list[int] | None, Help("As `examples` lists them")] = None,
        *,
        all_: Annotated[bool, Help("Every example of the domain")] = False,
    ) -> ExamplesChanged:
        """Take examples back."""
        if bool(ids) == all_:
            raise UsageError("give the examples' ids, or --all")
        with self.db.transaction():
            domain = find_domain(self.db, domain)
            had = teaching.load_examples(self.db, domain).keys()
            going = set(ids or had)
            if unknown := going - had:
                raise NotFoundError(f"{domain!r} has no example {min(unknown)}; see `examples`")
            teaching.remove_examples(self.db, going)
            return self._examples_changed(domain, len(going), len(had - going), [])

    def _teach(
        self, domain: str, examples: list[Example], review_id: str | None = None
    ) -> ExamplesChanged:
        from topicloom.daemon.intake.example_files import MOST_EXAMPLES
        from topicloom.daemon.intake.seed_files import check_seeds

        refuse_if_pruned(self.db, domain)
        called, before = called_now(self.db, domain), teaching.load_examples(self.db, domain)
        known = set(called)
        for i, (text, aspects, polarity) in enumerate(examples):
            if aspects:
                names = sorted({own_name(called, name) for name in aspects})
                called |= {name: name for name in names if name not in called}
                examples[i] = Example(text, names, polarity)
        new = sorted(called.keys() - known)
        check_seeds({name: [name] for name in new}, self._speller())
        teaching.save_examples(self.db, domain, examples, review_id)
        after = teaching.load_examples(self.db, domain)
        if len(after) > MOST_EXAMPLES:
            raise UsageError(f"a domain takes at most {MOST_EXAMPLES:,} examples")
        changed = sum(before.get(key) != example for key, example in after.items())
        return self._examples_changed(domain, changed, len(after), new)

    def _examples_changed(
        self, domain: str, changed: int, total: int, new: list[str]
    ) -> ExamplesChanged:
        if changed:
            seeds.mark_taught(self.db, domain)
        next_ = NEXT if changed else "No change."
        return {
            "domain": domain,
            "changed": changed,
            "examples": total,
            "new_aspects": new,
            "next": next_,
        }
