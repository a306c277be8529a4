"""Each chain's label and trend are worked out when its topics change, and kept for queries."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.news import summaries
from topicloom.models.news.describe import automatic_label, trend

TREND_SLICES = 3  # that the latest is compared with


def summarise_chains(db: Database) -> None:
    for chain in summaries.take_stale(db):
        label = automatic_label(summaries.keywords(db, chain)) or "(no words in common)"
        summaries.save(db, chain, label)
    recent = summaries.recent_volumes(db, TREND_SLICES)
    of_now, of_before = sum(row.now for row in recent), sum(row.before for row in recent)
    trends = {
        row.chain: "new" if row.is_new else trend(row.now, of_now, row.before, of_before)
        for row in recent
    }
    summaries.set_trends(db, trends)
