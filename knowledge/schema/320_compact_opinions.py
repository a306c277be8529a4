"""Labelled clauses become strings, as knowledge/opinions/clauses.py describes."""

import sqlite3


def _stored(place: int) -> str:
    return f"json_extract(value, '$[{place}]')"


def _number(place: int) -> str:
    """SQL for a number of the clause `value`, counted from 1."""
    return f"ifnull(unicode(substr(value, {place}, 1)) - 33, 0)"


def _wrapped(place: int) -> str:
    return f"({_number(place)} + 32768 * {_number(place + 5)})"


_NUMBERS = (
    f"6 * ({_stored(0)} + 1) + 3 * {_stored(1)} + {_stored(2)} + 1",
    _stored(3),
    f"{_stored(4)} + 1000",
    *(f"{_stored(place)} % 32768" for place in (5, 6, 7)),
)
_OPTIONAL_NUMBERS = (
    *(f"ifnull({_stored(place)} + 1, 0)" for place in (8, 9)),
    *(f"{_stored(place)} / 32768" for place in (5, 6, 7)),
)
_WRITTEN, _OPTIONAL = (
    f"char({', '.join(f'33 + {number}' for number in numbers)})"
    for numbers in (_NUMBERS, _OPTIONAL_NUMBERS)
)

_CLAUSES = """'[' || iif(clauses = '', '', replace(json_quote(clauses), ' ', '","')) || ']'"""
_ASPECT, _MENTION = f"{_number(1)} / 6 - 1", f"{_number(1)} % 6 / 3"
_POLARITY, _SENTENCE = f"({_number(3)} - 1000) / 1000.0", _wrapped(4)
_TEXT = f"substr(plain, {_wrapped(5)} + 1, {_wrapped(6)})"

STATEMENTS = (
    f"""UPDATE review_opinions SET clauses = ifnull((
        SELECT group_concat({_WRITTEN} || rtrim({_OPTIONAL}, '!'), ' ') FROM json_each(clauses)
    ), '')""",
    "DROP VIEW opinions",
    f"""CREATE VIEW opinions AS
    SELECT
        reviews.id AS review_id,
        domain,
        review_opinions.item,
        {_SENTENCE} AS sentence,
        clause.key AS clause,
        {_TEXT} AS text,
        (SELECT name FROM fitted_aspects
            WHERE fitted_aspects.fit = fits.id AND aspect = {_ASPECT}) AS aspect,
        {_number(2)} / 1000.0 AS confidence,
        {_POLARITY} AS polarity,
        {_MENTION} AS mention
    FROM review_opinions
    JOIN reviews ON reviews.key = review_opinions.review
    JOIN fits ON fits.id = review_opinions.fit
    LEFT JOIN review_texts ON review_texts.review = reviews.key
    JOIN json_each({_CLAUSES}) AS clause
    WHERE current""",
    "DROP VIEW theme_mentions",
    f"""CREATE VIEW theme_mentions AS
    SELECT review_id, domain, item, {_SENTENCE} AS sentence, clause, theme, {_TEXT} AS text,
        {_POLARITY} AS polarity
    FROM (
        SELECT reviews.id AS review_id, domain, labelled.item, review, fitted_themes.id AS theme,
            own.key AS clause, own.value
        FROM review_opinions AS labelled
        JOIN reviews ON reviews.key = review
        JOIN fits ON fits.id = labelled.fit
        JOIN json_each(theme_clauses) AS said
        CROSS JOIN fitted_themes
            ON fitted_themes.fit = labelled.fit AND number = json_extract(said.value, '$[0]')
        CROSS JOIN json_each({_CLAUSES}) AS own ON own.key = json_extract(said.value, '$[1]')
        WHERE current
    ) LEFT JOIN review_texts USING (review)""",
    "DROP VIEW mentions",
    f"""CREATE VIEW mentions AS
    SELECT
        reviews.id AS review_id,
        domain,
        labelled.item,
        {_SENTENCE} AS sentence,
        clause.key AS clause,
        name AS aspect,
        (SELECT theme.id FROM json_each(theme_clauses) AS said CROSS JOIN fitted_themes AS theme
            ON theme.fit = labelled.fit AND number = json_extract(said.value, '$[0]')
            WHERE json_extract(said.value, '$[1]') = clause.key AND theme.aspect = named.aspect
        ) AS theme,
        {_POLARITY} AS polarity
    FROM review_opinions AS labelled
    JOIN reviews ON reviews.key = review
    JOIN fits ON fits.id = labelled.fit
    JOIN json_each({_CLAUSES}) AS clause
    CROSS JOIN (SELECT 1 AS place UNION ALL SELECT 7 UNION ALL SELECT 8)
    CROSS JOIN fitted_aspects AS named ON named.fit = labelled.fit
        AND named.aspect = (unicode(substr(value, place, 1)) - 33) / iif(place = 1, 6, 1) - 1
    WHERE current AND {_MENTION}""",
)


def run(db: sqlite3.Connection) -> None:
    for statement in STATEMENTS:
        db.execute(statement)
