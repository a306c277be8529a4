"""The constants of the default news models. README.md beside it says what they were chosen on."""

from dataclasses import dataclass

from topicloom.models.text.article_text import WHOLE

STEM = 6  # letters by which stories' terms are compared, so that "Israeli" meets "Israel"


@dataclass(frozen=True)
class Weighting:
    """How an article becomes a vector."""

    title: float = 1.5  # added to ln(1 + count) for a term in the title
    name: float = 1.35  # a name's weight, against another term's
    rarity_power: float = 0.75  # of IDF; higher splits a story by its passing details
    terms: int = 64  # the heaviest, that are kept


@dataclass(frozen=True)
class EventParams:
    weighting: Weighting = Weighting(title=0.6, rarity_power=1)
    opening: int = 500  # characters of the text that say what happened
    # The likeness at which two groups are one event lies between these. The more articles a feed
    # has to an event, the likelier it is that two alike tell of the same.
    joining_if_sparse: float = 0.26
    joining_if_dense: float = 0.13
    halving_days: float = 3  # between two groups, at which their likeness is halved
    # Factors on likeness:
    no_name_shared: float = 0.7  # each has names, and none of the other's
    one_term_shared: float = 0.5  # which may be chance
    furniture: float = 0.05  # a term in this share of texts, and rarer in titles, is no news
    aside: float = 0.8  # a factor on a title's worth for each sign that it is no plain report
    daily: float = 0.9  # and for each day between it and when the event broke
    cohesive: float = 0.35  # articles' mean cosine with their group, below which it is diffuse
    diffuse_power: float = 2  # of a diffuse group's cohesion against that, so that it stops growing
    names: int = 12  # kept of an article
    following: float = 0.2  # the cosine with moved events that a later one needs to follow them


@dataclass(frozen=True)
class StoryParams:
    weighting: Weighting = Weighting()
    tokens: int = 280  # read of an article, marks included: later paragraphs are background
    grouping: float = 0.24  # the mean cosine at which a slice's events are one story
    placing: float = 0.25  # the cosine with a story that an article needs, if it came after the fit
    signature: int = 50  # terms that stand for a topic
    most_stories: int = 2000  # in a slice, the largest
    most_in_lda: int = 320  # the others' articles are wholly their own story's
    held: float = 0.5  # the part of an article's mixture that is its own story's
    passes: int = 5  # of LDA, which starts near its end


@dataclass(frozen=True)
class ChainParams:
    """Thresholds are cosines, above the usual one between a slice's topics."""

    window: int = 18  # slices with topics
    rarity_power: float = 0.6  # of a term's IDF among topics: what many stories share links none
    decay: float = 0.85  # of a slice's weight in its chains' centroids, at each later slice
    size_power: float = 0.5  # of a topic's articles, for its weight there
    joining: float = 0.25  # a new topic to a chain; lower lets chains swallow their neighbours
    gathering: float = 0.23  # a topic left over to a chain that is in the news, or to another
    merging: float = 0.42  # two chains
    large: float = 0.15  # added for a topic of many articles, whose cosines chance lowers less
    fewest_articles: int = 3  # to start a chain


@dataclass(frozen=True)
class SubjectParams:
    grouping: float = 0.07  # the mean cosine, above the usual one, at which chains are one subject
    weight_power: float = 0.5  # below 1, a chain's lesser terms count: they tell its field
    rarity_power: float = 0.3  # of a term's IDF among chains
    most_chains: int = 4000  # the latest; older ones keep their subject


@dataclass(frozen=True)
class LabelParams:
    """A phrase scores the headlines that hold each of its words, times the word's weight."""

    any_word: float = 0.15  # is added to a word's weight in the topics, which is at most 1
    one_word: float = 0.45  # a factor for a phrase of one word, which says less
    rarity_power: float = 0.35  # of the share of its commonest word's headlines that hold a phrase
    second: float = 0.45  # the score, against the first phrase's, that earns a place beside it
    second_to_a_word: float = 0.08  # the same, if the first is one word
    leading_chain: float = 0.7  # the part of a term's main chain that a subject's label leaves out
    own_power: float = 0.7  # of the share of a term's weight that lies in the subject


EVENTS, STORIES, CHAINS = EventParams(), StoryParams(), ChainParams()
SUBJECTS, LABELS = SubjectParams(), LabelParams()


def tokens_read(*, by_stories: bool) -> int:
    """Of each article. The published method reads them whole."""
    return STORIES.tokens if by_stories else WHOLE
