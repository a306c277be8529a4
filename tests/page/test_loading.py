"""From a file to its results."""

import gzip

import pytest
from selectolax.lexbor import LexborHTMLParser

REVIEWS = "Remark,Points,Shop\n" + "".join(
    f"The lid of kettle {i} is {'sturdy' if i % 2 else 'flimsy'} but boils fast.,{i % 10 + 1},A\n"
    for i in range(20)
)
NEWS = "headline,date\nThe river bursts its banks,03/04/2025\nA bridge is closed,04/05/2025\n"


def choose(person, name, text):
    person.tab.get_by_label("File", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )


@pytest.fixture
def preview(store, connect, store_path):
    client = connect()
    bearer = {"Authorization": f"Bearer {store_path.with_suffix('.db.token').read_text().strip()}"}

    def post(body, file="export.csv", **options):
        response = client.post(
            "/load", params={"file": file, **options}, content=body, headers=bearer
        )
        assert response.status_code == 200
        return LexborHTMLParser(response.text)

    return post


def test_a_file_is_mapped_loaded_and_followed_to_its_results(anyone, store, store_path):
    store.status()
    anyone.site.hold(store_path)
    anyone.visit("/")
    anyone.follow("Load a file")
    choose(anyone, "kettles.csv", REVIEWS)
    anyone.sees("The lid of kettle 0")
    anyone.select("Rating", "rating=Points")
    anyone.sees("Give the scale of ratings")
    anyone.fill("Scale of ratings", "1-10")
    anyone.tab.keyboard.press("Tab")
    anyone.sees("Load 20 reviews")
    anyone.audit()
    assert anyone.store.status()["reviews"] == 0
    anyone.follow("Load 20 reviews")
    anyone.sees("Learning from your file")
    anyone.audit()
    anyone.store.tick()
    anyone.tab.wait_for_url("**/domain?domain=kettles")
    anyone.sees("20 stored", "#notice")
    assert anyone.store.sql("SELECT min(rating) a, max(rating) b FROM reviews") == [
        {"a": 1, "b": 5}
    ]


def test_another_files_ids_replace_nothing_unless_asked(someone):
    someone.store.add("reviews", [{"id": "1", "text": "It leaks."}], domain="kettles")
    someone.visit("/load")
    choose(someone, "kettles.csv", "id,text\n1,It boils fast.\n")
    someone.press("Load 1 review")
    someone.sees("Nothing was stored", "#reading")
    assert "422" in someone.tab.console.pop()
    someone.tab.get_by_label("Replace").check()
    someone.follow("Load 1 review")
    someone.sees("1 replaced", "#notice")


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (NEWS.encode(), "Choose the order of dates"),
        ("text\nCrème brûlée, très bon\n".encode("cp1252"), "Give the encoding"),
        (b"", "holds no records"),
        (b"%PDF-1.7", "save it as xlsx or CSV"),
        (b"a,b\n1,2\n", "Choose the column for Text"),
    ],
)
def test_a_file_in_doubt_says_what_to_choose(preview, body, told):
    tree = preview(body)
    problem = tree.css_first(".problem").text()
    assert told in problem and "--" not in problem
    assert not tree.css("[data-ready]")


def test_a_preview_finds_the_kind_stores_nothing_and_keeps_text_as_text(preview, store, markup):
    column = markup.replace('"', "")
    body = gzip.compress(
        NEWS.replace("date\n", f"date,{column}\n").replace("5\n", "5,x\n").encode()
    )
    tree = preview(body, f"{markup}.csv.gz", date_order="mdy")
    assert tree.css_first("[data-ready]").text() == "Load 2 articles"
    assert "4 Mar 2025" in tree.css_first("tbody").text()
    assert column in tree.body.text() and not tree.css("script, img")
    assert store.status()["articles"] == store.status()["rejections"] == 0


def test_a_preview_needs_the_token(store, connect):
    assert connect().post("/load?file=a.csv", content=NEWS).status_code == 401


def test_columns_keep_a_number_sign_in_their_names(preview):
    assert [node.text() for node in preview(b"#,# likes\n1,2\n").css("th")] == ["#", "# likes"]
