"""Commands that read what reviews say: the mentions behind a figure, a review, or any text."""

from collections.abc import Iterable
from io import StringIO
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import DomainName, Help, Limit, Offset, query
from topicloom.daemon.commands.cuts import ThemeId, cut_of
from topicloom.daemon.commands.examples import ReviewId
from topicloom.daemon.commands.filters import By, ReviewFilters
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render import opinions as render
from topicloom.errors import UsageError
from topicloom.knowledge.opinions import results
from topicloom.knowledge.opinions.codes import WHOLE_REVIEWS
from topicloom.knowledge.opinions.current import CurrentOpinions, tally
from topicloom.knowledge.opinions.mentions import aspect_mentions, theme_mentions
from topicloom.knowledge.opinions.quotes import aspect_quotes, theme_quotes
from topicloom.knowledge.paging import Page

Mentioned = Annotated[str | None, Help("The aspect; `other` for what mentions none")]
OneSide = Annotated[results.Side | None, Help("Only this side")]

_MOST_CHARACTERS, _MOST_TEXTS = 5_000_000, 20_000  # that one call of `label` reads
_LONGEST_TEXT = 100_000


class MentionCommands(Session):
    @query("mentions", as_rows=render.mention_table)
    def mentions(
        self,
        domain: DomainName,
        aspect: Mentioned = None,
        *,
        theme: ThemeId = None,
        side: OneSide = None,
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[ReviewFilters],
    ) -> results.Mentions:
        """Every mention that a figure counts, newest first. With no aspect, whole reviews."""
        cut, page = cut_of(self.db, domain, filters), Page.of(limit, offset)
        current = cut.current
        found = results.Mentions(
            domain=current.domain,
            aspect=None,
            theme=None,
            side=side,
            n_mentions=0,
            n_reviews=None,
            of_reviews=cut.whole.reviews,
            all_sides=None,
            mentions=[],
        )
        if theme is not None:
            if aspect or side:
                raise UsageError("a theme has its own aspect and side; give only its id")
            number = current.theme_number(theme)
            found["theme"] = current.themes[number].described
            n = sum(said.get(number, 0) for said in cut.said_in.values())
            listed = theme_mentions(cut, number, page) if n else []
            return found | {"n_mentions": n, "n_reviews": n, "mentions": listed}
        number = WHOLE_REVIEWS if aspect is None else current.aspect_number(aspect)
        counts = cut.whole.counts[number]
        n, n_reviews = {
            None: (counts.mentions, counts.reviews),
            "negative": (counts.negative, counts.complaining),
            "positive": (counts.positive, None),
            "neutral": (counts.mentions - counts.opinions, None),
        }[side]
        sides = [k for k, name in results.SIDES.items() if side in (None, name)]
        return found | {
            "aspect": current.name_of(number),
            "n_mentions": n,
            "n_reviews": n if aspect is None else n_reviews,
            "all_sides": tally(counts),
            "mentions": aspect_mentions(cut, number, sides, page) if n else [],
        }

    @query("quotes", "None of these reviews says such a thing, or their text has been pruned.")
    def quotes(
        self,
        domain: DomainName,
        aspect: Mentioned = None,
        *,
        theme: ThemeId = None,
        side: OneSide = None,
        count: Annotated[int, Help("Quotations on each side")] = 10,
        by: By = None,
        **filters: Unpack[ReviewFilters],
    ) -> list[results.Quote]:
        """The clearest opinions of an aspect, or wordings of a theme, among the newest."""
        cut = cut_of(self.db, domain, filters, by)
        if theme is not None:
            number = cut.current.theme_number(theme)
            wanted = {
                (group, number): said.reviews
                for group, totals in cut.themes().items()
                for said in totals.themes
                if said.number == number
            }
            found = theme_quotes(cut, wanted, count)
        elif aspect is not None:
            sides = [k for k, name in results.SIDES.items() if name == side] or [1, -1]
            found = aspect_quotes(cut, count, sides, cut.current.aspect_number(aspect))
        else:
            raise UsageError("name an aspect, or give a theme's id with --theme")
        return [
            {**results.in_group(group), **quote}
            for (group, _), quotes in sorted(found.items())
            for quote in quotes
            if side in (None, quote["side"])
        ]

    @query("review")
    def review(self, domain: DomainName, id: ReviewId) -> results.ReadReview:
        """One review, clause by clause, with each clause's aspect and polarity."""
        return CurrentOpinions.of(self.db, domain).review(id)

    @query("label", "There is no text to read.", as_rows=render.clause_table, computes=True)
    def label(
        self,
        domain: DomainName,
        text: Annotated[str | None, Help("A review's text")] = None,
        *,
        texts: Annotated[list[str] | None, Help("Many texts, for a list of results")] = None,
        lines: Annotated[
            str | None, Help("A file with a text on each line", from_file=True)
        ] = None,
    ) -> results.ReadText | list[results.ReadText]:
        """Read any text, or many, with a domain's current model, and store nothing."""
        from topicloom.daemon.jobs.opinions.labelling import label_reviews
        from topicloom.daemon.jobs.opinions.themes import themes_said
        from topicloom.knowledge.opinions.fitted import packed_parameters
        from topicloom.knowledge.opinions.themes import load_themes
        from topicloom.models.text.reviews import RawReview, tokenise_reviews

        given = _texts(text, texts, lines)
        current = CurrentOpinions.of(self.db, domain)
        try:
            read = tokenise_reviews([RawReview(text=t) for t in given], self._review_language())
        except ValueError as error:  # a script that cannot be segmented
            raise UsageError(str(error)) from None
        labelled = label_reviews(current.model, packed_parameters(self.db, current.fit), read)
        said = themes_said(read, labelled, load_themes(self.db, current.fit))
        found = [
            results.ReadText(
                model=current.model,
                polarity=polarity,
                clauses=current.clauses(clauses, themes, plain),
            )
            for (polarity, _, clauses, _), themes, plain in zip(
                labelled, said, read.texts, strict=True
            )
        ]
        return found[0] if isinstance(text, str) else found


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, it leaves a form feed or a line separator within its line.

    >>> _lines("one\\u2028text\\r\\n\\nanother\\n")
    ['one\\u2028text', '', 'another']
    """
    return [line.removesuffix("\n") for line in StringIO(text, newline=None)]


def _texts(text: str | None, texts: Iterable[str] | None, lines: str | None) -> list[str]:
    """In Python, a list or a column may stand in the place of the one text."""
    given = [each for each in (text, texts, lines and _lines(lines)) if each is not None]
    if len(given) != 1:
        raise UsageError("give a text, or --texts, or --lines with a file")
    listed = [text] if isinstance(text, str) else list(given[0])
    if not all(isinstance(each, str) for each in listed):
        raise UsageError("`label` reads only text; leave out the missing values")
    sizes = list(map(len, listed))
    if (
        max(sizes, default=0) > _LONGEST_TEXT
        or sum(sizes) > _MOST_CHARACTERS
        or len(sizes) > _MOST_TEXTS
    ):
        raise UsageError(
            f"`label` reads at most {_LONGEST_TEXT:,} characters in a text, and {_MOST_TEXTS:,} "
            f"texts or {_MOST_CHARACTERS:,} characters at once; ingest the rest"
        )
    return listed
