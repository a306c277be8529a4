"""Commands about domains' topics and the knowledge base."""

from pathlib import Path
from typing import Annotated, Literal

from topicloom.daemon.commands.command import Help, local, write
from topicloom.daemon.commands.session import Session
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.lifelong import rules
from topicloom.knowledge.lifelong.link_queries import LinkQueries
from topicloom.knowledge.lifelong.topic_queries import TopicQueries
from topicloom.models.lifelong import LONGEST_WORD

Word = Annotated[str, Help("One word of the link")]
Other = Annotated[str, Help("The other word")]
Scope = Annotated[str | None, Help("Only in this domain; default: everywhere")]
Kind = Literal["must", "cannot"]


class LifelongCommands(TopicQueries, LinkQueries, Session):
    @write("links pin")
    def pin_link(
        self,
        word: Word,
        other: Other,
        *,
        kind: Annotated[Kind, Help("must: keep them together; cannot: apart")] = "must",
        domain: Scope = None,
    ) -> Row:
        """Have a link hold, whatever the evidence. It takes effect at the next fit."""
        return self._rule("pin", [kind], word, other, domain)

    @write("links veto")
    def veto_link(
        self,
        word: Word,
        other: Other,
        *,
        kind: Annotated[Kind | None, Help("Only this kind; default: both")] = None,
        domain: Scope = None,
    ) -> Row:
        """Have a link never used, whatever the evidence. It takes effect at the next fit."""
        return self._rule("veto", [kind] if kind else ["must", "cannot"], word, other, domain)

    @write("links clear")
    def clear_link(self, word: Word, other: Other, *, domain: Scope = None) -> Row:
        """Withdraw a pin or veto, and leave the link to the evidence."""
        return self._rule("cleared", [], word, other, domain)

    @local("knowledge export")
    def export_knowledge(
        self,
        file: Annotated[Path, Help("Where to write it; a name that ends in .gz is compressed")],
        *,
        domain: Annotated[list[str] | None, Help("Only this domain; repeat it")] = None,
        replace: Annotated[bool, Help("Overwrite the file if it exists")] = False,
    ) -> Row:
        """Write the domains' evidence, which holds no review text, for another store."""
        from topicloom.daemon.intake.knowledge_files import export_file

        file = Path(file)
        if file.exists() and self.path.exists() and file.samefile(self.path):
            raise UsageError(f"{file} is the store itself")
        if file.exists() and not replace:
            raise UsageError(f"{file} exists; choose another name, or add --replace")
        with self.db.snapshot():
            n = export_file(self.db, file, {find_domain(self.db, name) for name in domain or ()})
        return {"exported": str(file), "domains": n, "bytes": file.stat().st_size}

    @local("knowledge import")
    def import_knowledge(
        self,
        file: Annotated[Path, Help("A file from `knowledge export`")],
        *,
        prefix: Annotated[str, Help("Put before each name, to keep it apart from your own")] = "",
    ) -> list[Row]:
        """Add another store's evidence. Later fits use it; `refit all` lets earlier ones."""
        from topicloom.daemon.intake.knowledge_files import import_file

        with self.db.transaction():
            return import_file(self.db, Path(file), prefix)

    def _rule(self, rule: str, kinds: list[str], word: str, other: str, domain: str | None) -> Row:
        name = None if domain is None else find_domain(self.db, domain)
        a, b = sorted(self._as_fitted(given, name) for given in (word, other))
        if a == b:
            raise UsageError(f"a link needs two different words, and both of these are {a!r}")
        with self.db.transaction():
            if kinds:
                rules.set_rule(self.db, rule, kinds, a, b, name)
            elif not rules.clear_rules(self.db, a, b, name):
                raise NotFoundError(
                    f"There is no rule on {a!r} and {b!r} for {name or 'all domains'}. "
                    "`topicloom links rules` lists them."
                )
            due = rules.outdate_topics(self.db, a, b, name)
        link = {"rule": rule, "kinds": kinds, "words": [a, b], "domain": name}
        return link | {"fitted_again_at_the_next_tick": due}

    def _as_fitted(self, given: str, domain: str | None) -> str:
        """The form that topics hold: as typed if reviews brought it as a token, else its lemma."""
        from topicloom.models.text.language import language_named

        if rules.in_evidence(self.db, given, domain):
            return given
        if len(given.split()) != 1 or len(given) > LONGEST_WORD:
            raise UsageError(f"{given[:LONGEST_WORD]!r} is not one word")
        word = given.strip().lower()
        if rules.in_evidence(self.db, word, domain):
            return word
        language = language_named(self.configured.reviews.language)
        if not language.is_content(word, lemma := language.lemma(word)):
            raise UsageError(f"{given!r} is a stop word or a number, so no topic holds it")
        return lemma
