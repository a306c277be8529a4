"""Commands by which people teach a domain its aspects: seeds and corrections."""

from collections.abc import Callable
from typing import Annotated

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import DomainName, Help, query, write
from topicloom.daemon.commands.session import Session
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import ensure_domain, find_domain
from topicloom.knowledge.opinions import OPINIONS, results, seeds, teaching
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.models.opinions.corrections import OTHER, AspectCorrection, corrected_names

Sentiment = Annotated[bool, Help("The lists named positive and negative, in place of aspects")]
AspectName = Annotated[str, Help("The aspect, as `aspects` names it")]

NEXT = "The next tick that has its reviews will use this."


class ShownCorrection(TypedDict):
    id: int
    action: str
    aspect: str
    other: str | None  # its new name, or the aspect that it joined
    words: list[str]


class Corrected(ShownCorrection):
    domain: str
    next: str


class TeachingCommands(Session):
    @write("seeds set")
    def seeds_set(
        self,
        domain: DomainName,
        file: Annotated[str, Help("JSON or TOML: each aspect's list of words", from_file=True)],
        *,
        sentiment: Sentiment = False,
    ) -> results.SeedsSet:
        """Name a domain's aspects, each by a few words or phrases. It may have no reviews yet."""
        from topicloom.daemon.intake.seed_files import read_seeds

        lists = read_seeds(file, self._speller(), sentiment=sentiment)
        with self.db.transaction():
            return self._replace_seeds(ensure_domain(self.db, domain), lists, sentiment)

    @write("seeds clear")
    def seeds_clear(self, domain: DomainName, *, sentiment: Sentiment = False) -> results.SeedsSet:
        """Remove a domain's seeds, so that its aspects are found from its reviews alone."""
        with self.db.transaction():
            return self._replace_seeds(find_domain(self.db, domain), {}, sentiment)

    @query("seeds show", "This domain has no seeds. `topicloom seeds set` gives it some.")
    def seeds_show(self, domain: DomainName) -> list[results.ShownSeeds]:
        """A domain's seeds, and once it is fitted with them, those that no review uses."""
        name = find_domain(self.db, domain)
        fitted = fits.current_fit(self.db, OPINIONS, name) and not seeds.seeds_version(
            self.db, name
        )
        absent = CurrentOpinions.of(self.db, name).absent_seeds() if fitted else None
        kinds: tuple[seeds.SeedKind, ...] = ("aspect", "sentiment")
        return [
            {
                "kind": kind,
                "name": group,
                "words": words,
                "absent": absent and [word for word in words if word in absent],
            }
            for kind in kinds
            for group, words in seeds.load_seeds(self.db, name, kind).items()
        ]

    @write("aspect rename")
    def aspect_rename(
        self, domain: DomainName, aspect: AspectName, name: Annotated[str, Help("Its new name")]
    ) -> Corrected:
        """Give an aspect the name that you would use."""
        with self.db.transaction():
            domain, name = find_domain(self.db, domain), _new_name(name)
            old = _shown_name(self.db, domain, aspect)
            if name.casefold() in {now.casefold() for now in _shown(self.db, domain) if now != old}:
                raise UsageError(f"{domain!r} has an aspect {name!r}; `aspect merge` joins the two")
            return self._correct(domain, AspectCorrection("rename", old, name))

    @write("aspect merge")
    def aspect_merge(
        self,
        domain: DomainName,
        aspect: AspectName,
        into: Annotated[str, Help("The aspect that it joins, and whose name it takes")],
    ) -> Corrected:
        """Count one aspect's mentions under another."""
        with self.db.transaction():
            domain = find_domain(self.db, domain)
            aspect, into = (_shown_name(self.db, domain, name) for name in (aspect, into))
            if aspect == into:
                raise UsageError("name two different aspects")
            return self._correct(domain, AspectCorrection("merge", aspect, into))

    @write("aspect hide")
    def aspect_hide(self, domain: DomainName, aspect: AspectName) -> Corrected:
        """Count an aspect's mentions as other."""
        with self.db.transaction():
            domain = find_domain(self.db, domain)
            return self._correct(
                domain, AspectCorrection("hide", _shown_name(self.db, domain, aspect))
            )

    @write("aspect add")
    def aspect_add(
        self,
        domain: DomainName,
        name: Annotated[str, Help("The aspect's name")],
        words: Annotated[
            list[str] | None, Help("Words or phrases for it, besides its name")
        ] = None,
    ) -> Corrected:
        """Add an aspect to those that are found, or words to one. It may have no reviews yet."""
        from topicloom.daemon.intake.seed_files import check_seeds

        name, typed = _new_name(name), ",".join(words or ()).split(",")
        listed = [" ".join(word.split()) for word in typed if word.strip()] or [name]
        with self.db.transaction():
            domain = ensure_domain(self.db, domain)
            name = own_name(called_now(self.db, domain), name)
            taught = seeds.taught_aspects(self.db, domain)
            check_seeds(taught | {name: [*taught.get(name, ()), *listed]}, self._speller())
            return self._correct(domain, AspectCorrection("add", name, None, tuple(listed)))

    @query("aspect corrections", "Nobody has corrected this domain's aspects.")
    def aspect_corrections(self, domain: DomainName) -> list[ShownCorrection]:
        """The renames, merges, hidings and additions in force, in the order in which they apply."""
        made = teaching.load_corrections(self.db, find_domain(self.db, domain))
        return [_described(key, correction) for key, correction in made.items()]

    @write("aspect undo")
    def aspect_undo(
        self,
        domain: DomainName,
        id: Annotated[
            int | None, Help("As `aspect corrections` lists it; default: the last")
        ] = None,
    ) -> Corrected:
        """Take back a correction."""
        with self.db.transaction():
            domain = find_domain(self.db, domain)
            made = teaching.load_corrections(self.db, domain)
            key = max(made, default=0) if id is None else id
            if key not in made:
                raise NotFoundError(f"{domain!r} has no such correction; see `aspect corrections`")
            undone = made[key]
            given = {"rename": undone.other, "add": undone.aspect}.get(undone.action)
            for later, correction in made.items():
                if later > key and given and given in (correction.aspect, correction.other):
                    raise UsageError(f"correction {later} uses the name {given!r}; undo it first")
            teaching.remove_correction(self.db, key)
            _outdate(self.db, domain)
            return {"domain": domain, **_described(key, undone), "next": f"Undone. {NEXT}"}

    def _speller(self) -> Callable[[str], str]:
        from topicloom.models.opinions.seeds import speller
        from topicloom.models.text.reviews import tokenise_reviews

        return speller(tokenise_reviews([]), self._review_language())

    def _replace_seeds(
        self, domain: str, lists: dict[str, list[str]], sentiment: bool
    ) -> results.SeedsSet:
        refuse_if_pruned(self.db, domain)
        changed = seeds.save_seeds(self.db, domain, "sentiment" if sentiment else "aspect", lists)
        return {
            "domain": domain,
            "next": NEXT if changed else "No change.",
            "seeds": [{"name": name, "words": words} for name, words in lists.items()],
        }

    def _correct(self, domain: str, correction: AspectCorrection) -> Corrected:
        _outdate(self.db, domain)
        key = teaching.add_correction(self.db, domain, correction)
        return {"domain": domain, **_described(key, correction), "next": NEXT}


def refuse_if_pruned(db: Database, domain: str) -> None:
    if fits.changes(db, "domain", domain) is None:
        raise UsageError(
            f"{domain!r} was pruned, so it has no text to fit with other seeds or aspects"
        )


def _outdate(db: Database, domain: str) -> None:
    refuse_if_pruned(db, domain)
    seeds.mark_taught(db, domain)


def called_now(db: Database, domain: str) -> dict[str, str | None]:
    """What each aspect will be called after the next fit, by its own name; None if hidden."""
    found = teaching.found_aspects(db, fits.current_fit(db, OPINIONS, domain))
    named = (
        name
        for example in teaching.load_examples(db, domain).values()
        for name in example.aspects or ()
    )
    names = [*seeds.taught_aspects(db, domain), *found, *named]
    return corrected_names(names, list(teaching.load_corrections(db, domain).values()))


def _shown(db: Database, domain: str) -> list[str]:
    return list(dict.fromkeys(filter(None, called_now(db, domain).values())))


def _shown_name(db: Database, domain: str, name: str) -> str:
    shown = _shown(db, domain)
    for known in shown:
        if known.casefold() == " ".join(name.split()).casefold():
            return known
    raise NotFoundError(
        f"{domain!r} has no aspect {name!r}. It has {', '.join(map(repr, shown)) or 'none'}."
    )


def own_name(called: dict[str, str | None], name: str) -> str:
    """The name before any correction of the aspect that is now called so; or else `name`."""
    for own, now in sorted(called.items(), key=lambda pair: pair[0] != pair[1]):
        if now and now.casefold() == name.casefold():
            return own
    for own, now in called.items():
        if own.casefold() == name.casefold():
            fate = f"is now called {now!r}" if now else "is hidden"
            raise UsageError(f"the aspect {own!r} {fate}; `aspect undo` takes that back")
    return name


def _new_name(written: str) -> str:
    from topicloom.daemon.intake.seed_files import aspect_name

    if (name := aspect_name(written)).casefold() == OTHER:
        raise UsageError(
            f"{OTHER!r} is what mentions no aspect; `aspect hide` puts an aspect there"
        )
    return name


def _described(key: int, correction: AspectCorrection) -> ShownCorrection:
    action, aspect, other, words = correction
    return {"id": key, "action": action, "aspect": aspect, "other": other, "words": list(words)}
