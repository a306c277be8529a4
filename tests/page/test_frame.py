"""What all views share: links, the filter bar, changes and downloads."""


def test_an_error_keeps_the_form(anyone):
    anyone.visit("/?q=flood&since=2025-05-01&until=2025-04-01")
    assert "400" in anyone.tab.console.pop()
    anyone.audit()
    anyone.fill("From", "2025-03-01")
    anyone.follow("Show")
    assert anyone.tab.url.endswith("/stories?q=flood&since=2025-03-01&until=2025-04-01")
