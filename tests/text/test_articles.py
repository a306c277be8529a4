import pytest
import simplemma
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.text import article_lexicon
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.article_words import like_names, spellings_of, terms_of
from topicloom.models.text.articles import tokenise_articles
from topicloom.models.text.en.lemmas import listed_lemma
from topicloom.models.text.language import language_named


def tokens(articles):
    corpus = tokenise_articles(articles)
    starts = corpus.sentence_starts
    spelled = [corpus.vocabulary[i] for i in corpus.tokens]
    return [spelled[starts[i] : starts[i + 1]] for i in range(corpus.n_sentences)]


def terms(text, language=None):
    return [term for term in terms_of(tokens([RawArticle(None, text, language)])[1]) if term]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("The children’s boats weren't sinking on Monday.", "en", "child boat sink"),
        ("WHO warns the U.S. and US, not us, of AI", "en", "who warn us us ai"),
        ("The Fed fed the Met", "en", "fed feed met"),
        ("STOCKS TO FALL IN JAPAN", "en", "stock fall japan"),
        ("See https://x.org/a-b?c=d or mail ann@x.org, 3.5% (£4m)", "en", "see mail"),
        ("<p>Rain&nbsp;falls</p><p>Sn<b>ow</b></p><script>hail</script>", "en", "rain fall snow"),
        (
            "Police saw the banner 公布真相 and took it from the gate",
            "en",
            "police see banner gate",
        ),
        ("Die Häuser und die Straßen", "de-AT", "haus straße"),
        ("L’élection des de\u0301pute\u0301s d'Orléans", "fr", "élection député orléans"),
        ("Las ciudades y los ríos", "es", "ciudad río"),
        ("Новости о выборах", "ru", "новость выборы"),
        ("z" * 5000, "en", ""),
    ],
)
def test_words_become_terms(text, language, expected):
    assert terms(text, language) == expected.split()


def test_a_token_keeps_its_spelling_and_whether_it_looks_like_a_name():
    (title, _) = tokens([RawArticle("visits to Wales")])
    assert list(zip(spellings_of(title), like_names(title), strict=True))[::2] == [
        ("visits", False),
        ("Wales", True),
    ]
    assert like_names(tokens([RawArticle("Haus Kvarnbeck", language="de")])[0]) == [False, True]


def test_an_article_is_cut_to_its_first_tokens_whatever_its_title_takes():
    articles = [RawArticle("Harbour wall", "Rain, and then snow falls"), RawArticle("a b c d")]
    cut = tokenise_articles(
        [*articles, RawArticle("Rain wind hail snow frost fog", "Sun")], "en", 5
    )
    assert spellings_of(cut.vocabulary[i] for i in cut.tokens) == [
        *("Harbour", "wall", "Rain", ",", "snow"),
        ",",
        *("Rain", "wind", "hail", "snow", "frost"),
    ]
    assert cut.sentence_starts.tolist() == [0, 2, 5, 6, 6, 11, 11]


def test_a_lexicon_that_is_full_or_half_written_is_not_used_again(monkeypatch):
    monkeypatch.setattr(article_lexicon, "_idle", [article_lexicon.Lexicon()])
    articles = [RawArticle("Quays flood", "Rafts floated")]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(article_lexicon.Lexicon, "numbered", lambda *_: 1 / 0)
        tokens(articles)
    monkeypatch.setattr(article_lexicon, "MOST_KEPT", 0)
    assert terms_of(tokens(articles)[1]) == ["raft", "float"]
    assert not article_lexicon._idle


def test_english_lemmas_are_simplemmas():
    words = "mice went leds paris slums zorbisms quuxized fooencies o'clocks cafés 1990s x o'neill"
    for word in words.split():
        assert listed_lemma(word) == simplemma.lemmatize(word, "en", low_memory=True).lower()
    assert listed_lemma("children's") is None
    assert language_named("en").lemma("children's") == "child"


def test_chinese_is_segmented_even_when_undeclared():
    pytest.importorskip("rjieba")
    assert {"北京", "暴雨", "地铁"} <= set(terms("北京的暴雨导致地铁停运了。"))


def test_korean_loses_its_particles():
    pytest.importorskip("kiwipiepy")
    assert terms("서울에서 폭우로 지하철이 멈췄다.", "ko") == ["서울", "폭우", "지하철"]


def test_text_that_cannot_be_read_counts_as_empty():
    assert terms("これは日本語の文章です") == terms("rain", "xx") == []


TEXT = st.text() | st.lists(st.sampled_from([*"a.'-,\n<&’İß \x1f", "Rain", "of", "l'"])).map(
    "".join
)


@given(st.lists(st.builds(RawArticle, TEXT, TEXT, st.sampled_from(["en", "fr"])), max_size=4))
def test_an_articles_tokens_do_not_depend_on_its_batch(articles):
    assert tokens(articles) == [part for article in articles for part in tokens([article])]
