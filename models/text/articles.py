"""Articles become the words that say what they are about."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicloom.models.corpus import Corpus
from topicloom.models.text.language import language_of
from topicloom.models.text.markup import plain_text


@dataclass(frozen=True)
class RawArticle:
    title: str | None = None
    text: str | None = None
    language: str | None = None
    tokens: Sequence[Sequence[str]] | None = None


def tokenise_articles(articles: Sequence[RawArticle], default_language: str = "en") -> Corpus:
    """Each document has two sentences: its title, then its whole body."""

    def content(article: RawArticle) -> list[list[str]]:
        if article.tokens is not None:
            return [[], [word for sentence in article.tokens for word in sentence]]
        parts = [plain_text(part or "") for part in (article.title, article.text)]
        language = language_of(" ".join(parts), article.language, default_language)
        return [
            [word for word in language.split(part.lower()) if language.is_content(word, word)]
            for part in parts
        ]

    return Corpus.from_sentences(map(content, articles))
