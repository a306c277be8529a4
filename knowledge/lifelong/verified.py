"""The links that hold in a domain now."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import current_fit
from topicloom.models.core.links import KINDS, Kind, VerifiedLinks, WordLink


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


def verified_links(db: Database, domain: str) -> VerifiedLinks:
    """What the domain's current topic fit accepted, with people's pins and without their vetoes."""
    rules = rules_in_force(db, domain)
    links: dict[Kind, list[WordLink]] = {kind: [] for kind in KINDS}
    for (kind, a, b), pinned in rules.items():
        if pinned:
            links[kind].append(WordLink(a, b, 1.0, pinned=True))
    for kind, a, b, score in db.execute(
        """SELECT kind, word_a, word_b, min(max(score, 0.0), 1.0) FROM fit_links
        WHERE fit = ? AND accepted AND reason != 'pinned' ORDER BY score DESC, word_a, word_b""",
        [current_fit(db, "topics", domain)],
    ):
        if (kind, a, b) not in rules:
            links[kind].append(WordLink(a, b, score))
    return VerifiedLinks(tuple(links["must"]), tuple(links["cannot"]))
