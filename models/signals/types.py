"""What the search for signals gives, and its constants. Queries use it, so it needs no NumPy."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["event", "story", "name", "new complaint", "growing complaint", "falling praise"]


@dataclass(frozen=True)
class Params:
    false_alarms: float = 0.05  # the chance of any signal in one search, if nothing has changed
    weekly: float = 0.05  # the share of things tested that may go by the day of the week
    mix: float = 0.01  # the p-value that a burst must keep within its own sources or items
    least_records: int = 4  # fewer are no signal, however sure
    least_factor: float = 2.0  # times the usual odds, and
    lately_factor: float = 1.5  # times those of the days just before, so that a plateau ends
    lately: int = 2  # lengths of the period, and at least a week, that are "just before"
    overlap: float = 0.5  # a burst with this share of its records in stronger ones is part of them
    same_happening: float = 0.3  # it keeps a stored signal's id if they share this much
    n_words: int = 6  # that describe a signal
    watch_tests: int = 365  # a watch is allowed the false alarms of one search in so many days

    news_days: int = 3  # the period, unless one is asked for
    news_history: int = 182  # days that it is compared with; whole weeks, and at least 4 periods
    most_articles: int = 20_000  # read of the period, and as many of the history
    opening: int = 100  # tokens that are read of an article, title and marks included
    lead: int = 24  # the first of those, among which pairs are made
    in_titles: float = 0.2  # the share of a burst's articles that must have it in the title
    least_share: float = 0.002  # of the period's articles; it matters only in a very large feed
    ages: tuple[float, ...] = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4)  # days at which events are measured
    one_event: float = 0.6  # a burst is an event, or else a story, if one has this share of it

    review_days: int = 30
    review_history: int = 730
    most_reviews: int = 5000  # read of the period
    history_reviews: int = 15  # read of the history for each of those, within the next two
    least_history: int = 3000
    most_history: int = 10_000
    copy_length: int = 100  # characters, from which two equal reviews are one
    new_factor: float = 8.0  # times as many as expected, for a complaint to be called new
    faultlike: float = 0.5  # of a walk's sentences must be complaints, or plain and like them
    complaint_word: float = 0.6  # must be complaints, if all that they share is a word or two
    one_item: float = 0.7  # a burst is on an item that has this share of it
    longest_label: int = 120  # characters
    longest_quote: int = 300
    worth_a_walk: float = 3.0  # the surprise of a word or pair from whose sentences one may start
    praise_factor: float = 1.5  # `least_factor`, for the odds of complaint about an aspect
    launch: float = 0.001  # the p-value at which a new item's reviews are unhappier than usual
    least_lean: float = 0.3  # the share of sentences that a plain one must be more faultlike than
    burst_lean: float = 0.625  # the same for a burst's sentences, if they are mostly plain
    handicap: float = 0.1  # off the likeness of the others, which are sometimes misread
    most_words: int = 6000  # that the encoder reads
    n_scouts: int = 150  # quick walks, from the likeliest words' sentences
    n_walks: int = 10  # the best of those, which the encoder goes over; this bounds its work
    longest_walk: int = 150  # sentences
    step_cost: float = 0.25  # surprise that each step must add, so that a walk does not stray
    most_misses: int = 10  # steps without a new best, after which a walk ends
    wide_pool: int = 1500  # sentences roughly like its start, among which a walk goes
    fetched: int = 48  # of those are encoded at the start, then half as many, a third ...
    least_fetched: int = 12  # ... down to this, for each step in the period
    near: tuple[float, float] = (0.45, 0.6)  # the least likeness of a next step; of a rewording
    near_in_words: tuple[float, float] = (0.25, 0.4)  # the same, with no encoder
    jump_pool: int = 60  # of the period's sentences are encoded, and
    jump_choices: int = 10  # the nearest of those are tried
    jump_reach: float = 0.7  # times the likeness that a step needs
    jump_cost: float = 1.0  # surprise, beside the logarithm of the choice's rank
    most_jumps: int = 6


PARAMS = Params()


class Figures(NamedTuple):
    """Of a burst, from the day on which it began to the end of the period."""

    records: tuple[int, ...]  # their places in the timeline
    n_days: int
    usual: float  # the share of the records compared that would have said it
    volumes: tuple[int, ...]  # the records compared on each day, going back from the last
    surprise: float  # -ln p

    @property
    def n_of(self) -> int:
        return sum(self.volumes[: self.n_days])

    @property
    def expected(self) -> float:
        return float(self.usual * self.n_of)


@dataclass(frozen=True)
class Detection:
    kind: Kind
    figures: Figures
    words: tuple[str, ...]  # the most telling first
    label: str = ""  # none in the news, where it is the quoted article's title
    quoted: int | None = None  # the record whose words the label has
    quotes: tuple[str, ...] = ()  # for each of its reviews, the part that says it
    item: str | None = None
    aspect: str | None = None
    event: int | None = None  # that has most of its articles
    chain: int | None = None
    terms: tuple[int, ...] = ()  # of the news' vocabulary, if it is they that burst
