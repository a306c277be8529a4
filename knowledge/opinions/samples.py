"""The reviews that a fit reads. Their number is bounded, and with it the fit's memory."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.tokens import TokenisedReviews, load_reviews

MOST_REVIEWS = 30_000


def n_reviews(db: Database, domain: str) -> int:
    return int(db.value("SELECT n_reviews FROM domains WHERE name = ?", domain))


def sample_reviews(db: Database, domain: str) -> TokenisedReviews:
    """All of a domain, or reviews evenly spaced in order of id."""
    return _sample(db, domain, "1")


def sample_teachers(db: Database, domain: str) -> TokenisedReviews:
    """Of the reviews that have a rating, pros or cons."""
    return _sample(db, domain, "coalesce(rating, pros, cons) NOTNULL", texts=False)


def _sample(db: Database, domain: str, condition: str, *, texts: bool = True) -> TokenisedReviews:
    if n_reviews(db, domain) <= MOST_REVIEWS:
        return load_reviews(db, f"domain = ? AND {condition}", domain, texts=texts)
    spaced = f"""SELECT key FROM (
        SELECT key, row_number() OVER (ORDER BY id) AS place, count(*) OVER () AS n
        FROM reviews WHERE domain = ?1 AND {condition}) WHERE place * ?2 % n < ?2"""
    return load_reviews(db, f"key IN ({spaced})", domain, MOST_REVIEWS, texts=texts)


def item_names(db: Database, domain: str) -> list[str]:
    """Of the domain's items: the catalogue's name, or else what the reviews call it."""
    return db.column(
        """SELECT ifnull(nullif(name, ''), item) FROM (
            SELECT DISTINCT item FROM reviews WHERE domain = ? AND item NOTNULL
            ORDER BY item LIMIT ?)
        LEFT JOIN objects ON id = item""",
        domain,
        MOST_REVIEWS,
    )
