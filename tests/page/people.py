"""Someone who uses the page: with a mouse, with a finger on a phone, or with the keyboard alone."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=60_000)
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
    "keyboard": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "dark"},
}
UNLINKED = ("/fitting", "/?q=flood", "/integrate?domain=camera&expert=The+battery+lasts+all+day.")
OPENED = "dialog[open], #preview, [data-live]:has(progress)"
MOST_TABS = 400
WAY_TO = """target => target == document.activeElement ? null
    : target.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING
    ? "Shift+Tab" : "Tab" """


class Person:
    """A `name` is a control's visible or spoken name, or a part of it; a locator does as well."""

    def __init__(self, device, tab, site):
        self.device, self.tab, self.site, self.store = device, tab, site, site.store

    def visit(self, path):
        self.tab.goto(self.site.address + path)

    def follow(self, name, within=None):
        """A link, or a button that leads to another view."""
        with self.tab.expect_navigation():
            self.press(name, within)

    def press(self, name, within=None):
        control = self._control(name, within, "link", "button")
        if self.device == "keyboard":
            self._tab_to(control)
            self.tab.keyboard.press("Enter")
        else:
            control.tap() if self.device == "phone" else control.click()

    def change(self, name, says, within=None):
        """Presses a button that writes, and waits for the notice."""
        notice = self.tab.locator("#notice [role=status]")
        notice.evaluate("earlier => earlier.textContent = ''")
        self.press(name, within)
        expect(notice).to_contain_text(says)

    def undo(self):
        self.change("Undo", "Undone")

    def fill(self, label, text, within=None):
        field = self._field(label, within)
        if self.device == "keyboard":
            self._tab_to(field)
        field.fill(text)

    def select(self, label, option, within=None):
        field = self._field(label, within)
        if self.device == "keyboard":
            self._tab_to(field)
        field.select_option(option)

    def find(self, label, typed, option, within=None):
        """Types in a finder, and takes one of the options that it offers."""
        self.fill(label, typed, within)
        offered = self.tab.locator(".finder").get_by_role("option", name=option).first
        if self.device != "keyboard":
            return self.press(offered)
        offered.wait_for()
        while offered.get_attribute("aria-selected") != "true":
            self.tab.keyboard.press("ArrowDown")
        return self.tab.keyboard.press("Enter")

    def download(self, name):
        with self.tab.expect_download() as saving:
            self.press(name)
        return saving.value.path().read_text("utf-8-sig")

    def sees(self, text, selector="main"):
        expect(self.tab.locator(selector).first).to_contain_text(text)

    def audit(self):
        """The view fits the screen. Axe is slow, and another test gives it each view as it opens:
        here it sees only a dialog or a file's preview, on the phone."""
        assert self.tab.evaluate("document.documentElement.scrollWidth") <= self._width()
        if self.device == "phone" and self.tab.locator(OPENED).count():
            assert faults_of_access(self.tab, OPENED) == []

    def _width(self):
        return DEVICES[self.device]["viewport"]["width"]

    def _scope(self, within):
        """An open dialog is all that can be used."""
        dialog = self.tab.locator("dialog[open]")
        if dialog.count():
            return dialog.last
        return self.tab.locator(within) if isinstance(within, str) else within or self.tab

    def _control(self, name, within, *roles):
        if not isinstance(name, str | re.Pattern):
            return name
        scope = self._scope(within)
        found = scope.locator("summary", has_text=name)
        for role in roles:
            found = found.or_(scope.get_by_role(role, name=name))
        return found.first

    def _field(self, label, within):
        if not isinstance(label, str):
            return label
        named = self._scope(within).get_by_label(re.compile(rf"^\s*{re.escape(label)}"))
        return named.and_(self.tab.locator("input, select, textarea")).filter(visible=True).first

    def _tab_to(self, control):
        control.wait_for()
        target = control.element_handle()
        for _ in range(MOST_TABS):
            if not (key := target.evaluate(WAY_TO)):
                return
            self.tab.keyboard.press(key)
        pytest.fail(f"Tab does not reach {control}")


def faults_of_access(tab, part=None):
    found = Axe().run(tab, part, options={"resultTypes": ["violations"], "preload": False})
    return [
        (fault["id"], fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"])
        for fault in found.response["violations"]
    ]
