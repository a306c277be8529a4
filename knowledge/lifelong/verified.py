"""The links that hold in a domain now."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import current_fit
from topicloom.models.core.links import KINDS, Kind, VerifiedLinks, WordLink

_AGREED = 3  # domains, for a link that this one has not checked, as under a published model


def rules_in_force(db: Database, domain: str) -> dict[tuple[Kind, str, str], bool]:
    """Whether each link that a person ruled on is pinned (True) or vetoed (False) here.

    A pin of one kind vetoes the other, and the domain's own rules override the general ones.
    """
    rules: dict[tuple[Kind, str, str], bool] = {}
    for rule, kind, a, b in db.execute(
        """SELECT rule, kind, word_a, word_b FROM link_rules WHERE ifnull(domain = ?, 1)
        ORDER BY domain NULLS FIRST, word_a, word_b, kind""",
        [domain],
    ):
        if rule == "pin":
            rules |= {(other, a, b): False for other in KINDS}
        rules[kind, a, b] = rule == "pin"
    return rules


def pinned_links(db: Database, domain: str) -> VerifiedLinks:
    pins = [link for link, pinned in rules_in_force(db, domain).items() if pinned]
    must, cannot = (
        tuple(WordLink(a, b, 1.0, pinned=True) for its_kind, a, b in pins if its_kind == kind)
        for kind in KINDS
    )
    return VerifiedLinks(must, cannot)


def verified_links(db: Database, domain: str) -> VerifiedLinks:
    """What its topics accepted, and of aspects' links what it accepted or other domains agree on.

    People's pins are among them, and their vetoes are not.
    """
    rules, pins = rules_in_force(db, domain), pinned_links(db, domain)
    links = {"must": list(pins.must), "cannot": list(pins.cannot)}
    for kind, a, b, score in db.execute(
        f"""SELECT kind, word_a, word_b, min(max(max(score), 0.0), 1.0) AS best FROM (
            SELECT kind, word_a, word_b, score FROM fit_links
            WHERE fit = :fit AND accepted AND reason != 'pinned'
            UNION ALL
            SELECT kind, word_a, word_b, score FROM aspect_links WHERE domain = :domain AND accepted
            UNION ALL
            SELECT kind, word_a, word_b, accepted / (accepted + rejected + 1.0)
            FROM aspect_link_totals AS link
            WHERE kind IN ('must', 'cannot') AND support >= {_AGREED} AND accepted > 2 * rejected
                AND NOT EXISTS (SELECT 1 FROM aspect_links WHERE domain = :domain
                    AND accepted NOTNULL
                    AND (word_a, word_b, kind) = (link.word_a, link.word_b, link.kind))
        ) GROUP BY 1, 2, 3 ORDER BY best DESC, word_a, word_b""",
        {"fit": current_fit(db, "topics", domain), "domain": domain},
    ):
        if (kind, a, b) not in rules:
            links[kind].append(WordLink(a, b, score))
    return VerifiedLinks(tuple(links["must"]), tuple(links["cannot"]))
