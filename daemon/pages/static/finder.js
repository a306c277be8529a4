// Fields that offer options as you type, after the ARIA combobox pattern. See `finder` in parts/forms.html.
"use strict";
{
  const PAUSE_MS = 120;
  let timer;

  function partsOf(element) {
    const finder = element.closest?.(".finder");
    if (!finder) return null;
    const [typed, sent] = finder.querySelectorAll("input");
    return { among: finder.dataset.among, typed, sent, list: finder.querySelector("[role=listbox]") };
  }

  async function offer(parts, text) {
    const { among, typed, list } = parts;
    const before = typed.value;
    const options = await (await request(`${among}&typed=${encodeURIComponent(text)}`)).json();
    if (typed.value !== before || document.activeElement !== typed) return;
    list.replaceChildren(...options.map((option, i) => row(option, `${list.id}-${i}`)));
    show(parts, options.length > 0);
    // Enter takes the best match for a name, but leaves other text as it was typed.
    if (text && options[0] && options[0].label !== options[0].value) point(parts, list.firstChild);
  }

  function offerSoon(parts, text) {
    clearTimeout(timer);
    timer = setTimeout(() => offer(parts, text).catch((error) => notice.show(error.message, { failed: true })), PAUSE_MS);
  }

  function row(option, id) {
    const item = Object.assign(document.createElement("li"), { id, role: "option", option, textContent: option.label });
    if (option.note) item.append(Object.assign(document.createElement("small"), { textContent: option.note }));
    return item;
  }

  function show({ typed, list }, shown) {
    list.hidden = !shown;
    typed.ariaExpanded = shown;
    typed.removeAttribute("aria-activedescendant");
  }

  function point({ typed, list }, item) {
    for (const each of list.children) each.ariaSelected = each === item;
    typed.setAttribute("aria-activedescendant", item.id);
    item.scrollIntoView({ block: "nearest" });
  }

  function choose(parts, { value, label }) {
    [parts.sent.value, parts.typed.value] = [value, label];
    parts.typed.setCustomValidity("");
    show(parts, false);
    if (value.endsWith("=")) offerSoon(parts, value); // a field's name, whose values come next
  }

  function press(parts, event) {
    const { list } = parts;
    const pointed = list.hidden ? null : list.querySelector("[aria-selected=true]");
    if (event.key === "ArrowDown" && list.hidden) offerSoon(parts, "");
    else if (list.hidden) return;
    else if (event.key === "ArrowDown") point(parts, pointed?.nextSibling ?? list.firstChild);
    else if (event.key === "ArrowUp") point(parts, pointed?.previousSibling ?? list.lastChild);
    else if (event.key === "Escape") show(parts, false);
    else if (event.key === "Enter" && pointed) choose(parts, pointed.option);
    else return;
    event.preventDefault();
  }

  const handlers = {
    input(parts) {
      parts.sent.value = parts.typed.value;
      parts.typed.setCustomValidity("strict" in parts.typed.dataset && parts.typed.value ? "Choose one of the matches." : "");
      show(parts, false);
      offerSoon(parts, parts.typed.value);
    },
    click(parts, { target }) {
      const item = target.closest("[role=option]");
      if (item) choose(parts, item.option);
      else if (target === parts.typed && parts.list.hidden) offerSoon(parts, "");
    },
    mousedown: (parts, event) => parts.list.contains(event.target) && event.preventDefault(), // keeps the focus
    keydown: press,
    // In a dialog the list takes up room, so closing it would move the button that is being pressed.
    focusout: (parts) => parts.list.closest("dialog") || show(parts, false),
  };
  for (const [type, handle] of Object.entries(handlers)) {
    document.addEventListener(type, (event) => partsOf(event.target) && handle(partsOf(event.target), event));
  }
}
