"""Commands about domains' topics and the knowledge base."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, local, query, write
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render.lifelong import links_table
from topicloom.daemon.render.output import counted
from topicloom.errors import NOTHING_FITTED, NotFoundError, UsageError
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.lifelong import link_queries, rules, topic_queries
from topicloom.knowledge.lifelong.link_queries import LinkRule, LinkVerdict, ListedLink, key_of
from topicloom.knowledge.lifelong.topic_queries import Domain, TopicFit
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.paging import Page
from topicloom.models.lifelong import LONGEST_WORD
from topicloom.models.lifelong.explain import aspect_senses, counterparts, senses

if TYPE_CHECKING:
    from topicloom.models.library.knowledge import Knowledge

Word = Annotated[str, Help("One word of the link")]
Other = Annotated[str, Help("The other word")]
Scope = Annotated[str | None, Help("Only in this domain; default: everywhere")]
Kind = Literal["must", "cannot"]
OneKind = Annotated[Kind | None, Help("Only this kind; default: both")]

SENSE_LINKS = 100  # a word's best supported must-links, which are sorted into senses


class Ruling(TypedDict):
    rule: str
    kinds: list[str]
    words: list[str]
    domain: str | None
    fitted_again_at_the_next_tick: list[str]
    next: str


class Exported(TypedDict):
    exported: str
    domains: int
    bytes: int


class Imported(TypedDict):
    domain: str
    reviews: int
    outcome: str


class LifelongCommands(Session):
    @query("domains")
    def domains(self, *, limit: Limit = None, offset: Offset = 0) -> list[Domain]:
        """List the review domains, and how much knowledge went into each one's topics."""
        return topic_queries.domains(self.db, Page.of(limit, offset))

    @query("topics")
    def topics(
        self,
        domain: DomainName,
        *,
        words: Annotated[int, Help("Words to list for each topic, up to 30")] = 10,
        compare: Annotated[bool, Help("Set plain LDA's nearest topic beside each")] = False,
    ) -> TopicFit:
        """Show a domain's topics, and how many earlier domains and links helped."""
        if words < 1:
            raise UsageError("--words must be at least 1")
        name = find_domain(self.db, domain)
        if not (fit := topic_queries.topic_fit(self.db, name)):
            raise NotFoundError(
                f"Nothing is fitted yet for {name!r}. With reviews in it, run "
                "`topicloom tick --flush`."
            )
        plain = topic_queries.plain_topics(self.db, name) if compare else []
        others = counterparts([topic["words"] for topic in fit["topics"]], plain)
        for topic, other in zip(fit["topics"], others, strict=True):
            del topic["words"][words:]
            if compare and "share" in topic:
                topic["without_knowledge"] = other[:words]
        return fit

    @query("links", f"There are no such links. On a new store: {NOTHING_FITTED}", links_table)
    def links(
        self,
        term: Annotated[str | None, Help("Explain this word's links")] = None,
        other: Annotated[str | None, Help("Explain the one link, domain by domain")] = None,
        *,
        word: Annotated[str | None, Help("The same as giving the word first")] = None,
        domain: Annotated[str | None, Help("This domain's verdicts, with their reasons")] = None,
        kind: Annotated[Kind | None, Help("Only this kind")] = None,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[ListedLink | LinkVerdict]:
        """List links; for a word, with their senses, who gave them and who accepted them."""
        db, page = self.db, Page.of(limit, offset)
        words = [as_linked(self, w) for w in (word, term, other) if w is not None]
        name = domain and find_domain(db, domain)
        if len(words) > 2:
            raise UsageError("give one word, or the two words of a link")
        if len(words) < 2:
            return [*self._links_of(words[0] if words else None, kind, name, page)]
        rows = link_queries.link_verdicts(db, *sorted(words))
        rows = [r for r in rows if kind in (None, r["kind"]) and name in (None, r["domain"])]
        return [*rows[page.span]]

    def _links_of(
        self, word: str | None, kind: Kind | None, domain: str | None, page: Page
    ) -> list[ListedLink]:
        """`links` for at most one word, spelled as it is stored."""
        rows = link_queries.links(self.db, word, kind, domain, page)
        if word is None:
            return rows
        best = link_queries.links(self.db, word, "must", None, Page(SENSE_LINKS))
        givers = link_queries.givers(self.db, list(map(key_of, [*best, *rows])))
        sense_of = senses({a if b == word else b: givers[k, a, b] for k, a, b in map(key_of, best)})
        named = aspect_senses(word, list(link_queries.aspects_holding(self.db, word).values()))
        sense_of = {partner: named.get(first, first) for partner, first in sense_of.items()} | named
        for row in rows:
            own_kind, a, b = key = key_of(row)
            row["sense"] = sense_of.get(a if b == word else b) if own_kind == "must" else None
            row["given_by"] = sorted({giver for giver, _ in givers[key]})
            if row["basis"] == "aspects":
                row["given_by"] = link_queries.aspect_givers(self.db, key)
        if not domain:
            link_queries.add_verdicts(self.db, rows)
        return rows

    @query("links rules", "No link is pinned or vetoed.")
    def link_rules(self, *, limit: Limit = None, offset: Offset = 0) -> list[LinkRule]:
        """List the pins and vetoes. One with no domain holds everywhere."""
        return link_queries.link_rules(self.db, Page.of(limit, offset))

    def knowledge(self, *, without: str | None = None) -> "Knowledge":
        """What the store's domains have taught, but for one, for the models of the library."""
        from topicloom.knowledge.lifelong.evidence import domains_with_evidence, load_evidence
        from topicloom.knowledge.opinions import evidence as aspects
        from topicloom.knowledge.opinions.polarity import counted_evidence
        from topicloom.models.library.knowledge import Knowledge

        with self.db.snapshot():
            names = set(domains_with_evidence(self.db)) - {
                without and find_domain(self.db, without)
            }
            knowledge = Knowledge(language=self._review_language())
            for name in sorted(names):
                fit = current_fit(self.db, OPINIONS, name)
                knowledge.evidence[name] = load_evidence(self.db, name)
                knowledge.aspects[name] = aspects.load_evidence(self.db, name, fit)
                knowledge.polarity[name] = counted_evidence(self.db, name)
        return knowledge

    @write("links pin")
    def pin_link(
        self,
        word: Word,
        other: Other,
        *,
        kind: Annotated[Kind, Help("must: keep them together; cannot: apart")] = "must",
        domain: Scope = None,
    ) -> Ruling:
        """Have a link hold, whatever the evidence. It takes effect at the next fit."""
        return self._rule("pin", [kind], word, other, domain)

    @write("links veto")
    def veto_link(
        self,
        word: Word,
        other: Other,
        *,
        kind: OneKind = None,
        domain: Scope = None,
    ) -> Ruling:
        """Have a link never used, whatever the evidence. It takes effect at the next fit."""
        return self._rule("veto", [kind] if kind else ["must", "cannot"], word, other, domain)

    @write("links clear")
    def clear_link(
        self, word: Word, other: Other, *, kind: OneKind = None, domain: Scope = None
    ) -> Ruling:
        """Withdraw a pin or veto, and leave the link to the evidence."""
        return self._rule("cleared", [kind] if kind else [], word, other, domain)

    @local("knowledge export")
    def export_knowledge(
        self,
        file: Annotated[Path, Help("Where to write it; a name that ends in .gz is compressed")],
        *,
        domain: Annotated[list[str] | None, Help("Only this domain; repeat it")] = None,
        replace: Annotated[bool, Help("Overwrite the file if it exists")] = False,
    ) -> Exported:
        """Write the domains' evidence, which holds no review text, for another store."""
        from topicloom.daemon.intake.knowledge_files import export_file

        file = self._other_file(file, may_exist=replace)
        with self.db.snapshot():
            n = export_file(self.db, file, {find_domain(self.db, name) for name in domain or ()})
        return {"exported": str(file), "domains": n, "bytes": file.stat().st_size}

    @local("knowledge import")
    def import_knowledge(
        self,
        file: Annotated[Path, Help("A file from `knowledge export`")],
        *,
        prefix: Annotated[str, Help("Put before each name, to keep it apart from your own")] = "",
    ) -> list[Imported]:
        """Add another store's evidence. Later fits use it; `refit all` lets earlier ones."""
        from topicloom.daemon.intake.knowledge_files import import_file

        with self.db.transaction():
            outcomes = import_file(self.db, Path(file), prefix)
        return [Imported(domain=name, reviews=n, outcome=said) for name, n, said in outcomes]

    def _rule(
        self, rule: str, kinds: list[str], word: str, other: str, domain: str | None
    ) -> Ruling:
        name = None if domain is None else find_domain(self.db, domain)
        a, b = sorted(words := [self._as_fitted(given, name) for given in (word, other)])
        for each, given in zip(words, (word, other), strict=True) if rule != "cleared" else ():
            self._refuse_if_unused(each, given, name)
        if a == b:
            raise UsageError(f"a link needs two different words, and both of these are {a!r}")
        with self.db.transaction():
            if rule != "cleared":
                rules.set_rule(self.db, rule, kinds, a, b, name)
            elif not rules.clear_rules(self.db, kinds, a, b, name):
                raise NotFoundError(
                    f"There is no rule on {a!r} and {b!r} for {name or 'all domains'}. "
                    "`topicloom links rules` lists them."
                )
            due = rules.outdate_topics(self.db, a, b, name)
        return Ruling(
            rule=rule,
            kinds=kinds,
            words=[a, b],
            domain=name,
            fitted_again_at_the_next_tick=due,
            next=f"The next tick fits {counted(len(due), 'domain')} again."
            if due
            else "No domain is fitted again for this; later fits will follow it.",
        )

    def _refuse_if_unused(self, word: str, given: str, domain: str | None) -> None:
        """A rule on a misspelt word would do nothing. Before any fit, there is no telling."""
        db = self.db
        if rules.in_evidence(db, word, domain) or rules.in_use(db, word, given, domain):
            return
        if known := rules.known_words(db, domain):
            raise UsageError(
                f"hardly any review{f' of {domain!r}' if domain else ''} uses the word {given!r}, "
                f"so a rule on it would do nothing.{_suggestion(word, known)}"
            )

    def _as_fitted(self, given: str, domain: str | None) -> str:
        """The form that topics hold: as typed if reviews brought it as a token, else its lemma."""
        from topicloom.models.text.language import language_named

        if rules.in_evidence(self.db, given, domain) or link_queries.has_links(self.db, given):
            return given
        if len(given.split()) != 1 or len(given) > LONGEST_WORD:
            raise UsageError(f"{given[:LONGEST_WORD]!r} is not one word")
        word = given.strip().lower()
        if rules.in_evidence(self.db, word, domain):
            return word
        language = language_named(self._review_language())
        if not language.is_content(word, lemma := language.lemma(word)):
            raise UsageError(f"{given!r} is a stop word or a number, so no topic holds it")
        return lemma


def as_linked(session: Session, given: str) -> str:
    """The word as typed, in lower case or in its dictionary form, whichever has links."""
    for word in (given, lower := given.strip().lower()):
        if link_queries.has_links(session.db, word):
            return word
    from topicloom.models.text.language import language_named

    lemma = language_named(session._review_language()).lemma(lower[:LONGEST_WORD])
    if link_queries.has_links(session.db, lemma):
        return lemma
    if linked := link_queries.linked_words(session.db):
        raise NotFoundError(f"No link has the word {given!r}.{_suggestion(lower, linked)}")
    return given


def _suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence with a space before it, or nothing."""
    close = get_close_matches(word[:LONGEST_WORD], known, 2, 0.75)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
