"""What the daemon's resident worker does at its start, so that the first records need not wait."""

import numpy as np

from topicloom.models.news.events import group_articles
from topicloom.models.news.types import BINS
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.reviews import RawReview, review_tokens

_TEXT = "The first records wait for no dictionary, and no kernel."


def warm_up_for_articles(language: str) -> None:
    group_articles([RawArticle(_TEXT)], [0], [], np.zeros((0, BINS), np.uint8), language)


def warm_up_for_reviews(language: str) -> None:
    review_tokens([RawReview(text=_TEXT)], language)
