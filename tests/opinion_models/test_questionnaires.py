import csv

import pytest

from topicloom.daemon.evaluation.questionnaires import (
    Answer,
    Question,
    lettered,
    read_answers,
    write_questionnaire,
)
from topicloom.errors import TopicloomError

OPTIONS = ["tea", "not hot", "=1+1", "café"]
QUESTIONS = [Question(shown=lettered(OPTIONS), hidden={"secret": n}) for n in range(5)]


@pytest.fixture
def sheet(tmp_path):
    write_questionnaire(tmp_path / "study.csv", "taste", QUESTIONS, seed=1)
    return tmp_path / "study.csv"


def filled(sheet, answers, encoding="utf-8", **dialect):
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    copy = sheet.with_name("judge.csv")
    with copy.open("w", encoding=encoding, newline="") as file:
        answered = ([*row[:-1], text] for row, text in zip(rows, answers, strict=False))
        csv.writer(file, **dialect).writerows([header, *answered])
    return copy


def test_judges_see_no_key_and_no_formula(sheet):
    shown = sheet.read_text("utf-8-sig")
    assert shown.startswith("id,A,B,C,D,answer") and "secret" not in shown and ",'=1+1," in shown


@pytest.mark.parametrize(
    "saved", [{}, {"delimiter": ";"}, {"delimiter": "\t", "encoding": "utf-16"}]
)
def test_answers_come_back_however_they_were_saved(sheet, saved):
    copy = filled(sheet, ["Yes", "", " 0 "], **saved)
    key = sheet.with_suffix(".key.json")
    study, answers = read_answers(key, [copy], ["taste"], saved.get("encoding"))
    assert study == "taste" and [answer.text for answer in answers] == ["Yes", "0"]


@pytest.mark.parametrize("text", ["B D", "d,b", "BD", "b; D", "B+D", "not hot, Café"])
def test_picks_are_read_in_any_spelling(text):
    assert Answer("judge", "q", QUESTIONS[0], text).picks(OPTIONS, 2) == [1, 3]


@pytest.mark.parametrize("text", ["B", "B B", "B E", "A B C", "2 4"])
def test_other_picks_are_refused(text):
    with pytest.raises(TopicloomError, match="2 different letters from A to D"):
        Answer("judge", "q", QUESTIONS[0], text).picks(OPTIONS, 2)


def test_mistakes_are_named(sheet):
    key, other = sheet.with_suffix(".key.json"), sheet.with_name("other.csv")
    write_questionnaire(other, "taste", QUESTIONS, seed=2)
    for arguments, message in [
        ((key, [filled(other, ["yes"])], ["taste"]), "not in this key"),
        ((key, [sheet], ["taste"]), "holds no answers"),
        ((sheet, [key], ["taste"]), "is not a key"),
        ((key, [sheet], ["smell"]), "for the taste study"),
    ]:
        with pytest.raises(TopicloomError, match=message):
            read_answers(*arguments)
    with pytest.raises(TopicloomError, match="exists"):
        write_questionnaire(sheet, "taste", QUESTIONS, seed=1)
