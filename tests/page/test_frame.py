"""What all views share: links, the filter bar, changes and downloads."""


def test_an_error_keeps_the_form(anyone):
    anyone.visit("/?q=flood&since=2025-05-01&until=2025-04-01")
    assert "400" in anyone.tab.console.pop()
    anyone.audit()
    anyone.fill("From", "2025-03-01")
    anyone.follow("Show")
    assert anyone.tab.url.endswith("/stories?q=flood&since=2025-03-01&until=2025-04-01")


def test_fields_and_their_values_are_offered_as_they_are_typed(store, connect):
    def offered(among, typed):
        asked = {"among": among, "typed": typed, "domain": "kettle"}
        return [option["value"] for option in connect().get("/find", params=asked).json()]

    shops = [{"shop": {"town": town}, "tags": ["gift"]} for town in ("Ely", "Rye", "Rye", "Looe")]
    store.add("objects", [{"id": "k1", "name": "Kettle", "attributes": {"brand": "Lumo"}}])
    store.add(
        "reviews", [{"text": "It boils.", "item": "k1", **own} for own in shops], domain="kettle"
    )
    assert offered("field_values", "") == ["brand=", "shop.town=", "tags="]
    assert offered("field_values", "shop.town=Y") == ["shop.town=Rye", "shop.town=Ely"]
    assert offered("groupings", "bra") == ["brand"]
