// Keeps a view's [data-live] part current. Only what differs is touched, so controls, focus and selection stay.
"use strict";

// Makes `old` like `fresh`. An element with a data-key keeps its identity as others come and go.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  if (old.matches("dialog[open]")) return;
  const isOwn = (name) => name === "open" && old.matches("details");
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name) && !isOwn(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  // Blanks are made anew, since keeping them in order could move an element, which would lose the focus.
  const key = (node) => `${node.nodeName} ${node.dataset?.key ?? node.data?.trim() === ""}`;
  const unused = Map.groupBy(old.childNodes, key);
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = child.data?.trim() === "" ? null : unused.get(key(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const left of [...unused.values()].flat()) left.remove();
  wanted.forEach((node, i) => old.childNodes[i] === node || old.insertBefore(node, old.childNodes[i] ?? null));
}

const live = (() => {
  const [BUSY_MS, IDLE_MS] = [1000, 5000];
  const part = document.querySelector("[data-live]");
  if (!part) return null;
  const warning = document.body.appendChild(Object.assign(document.createElement("p"), { id: "stale", role: "alert" }));
  let [timer, readAt, latest] = [null, new Date(), 0];

  // False, with nothing changed, if the button under the pointer would move.
  function showUnlessMoved(fresh) {
    const button = matchMedia("(hover: hover)").matches && part.querySelector("button:hover");
    const place = () => JSON.stringify(button.getBoundingClientRect());
    const [before, held] = button ? [part.cloneNode(true), place()] : [];
    morph(part, fresh);
    if (!button?.isConnected || place() === held) return true;
    morph(part, before);
    return false;
  }

  async function refresh({ asked = false } = {}) {
    const turn = ++latest;
    clearTimeout(timer);
    try {
      const text = await (await request(location.href)).text();
      if (turn !== latest) return;
      const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]");
      if (asked) morph(part, fresh);
      const shown = asked || showUnlessMoved(fresh);
      if (shown) readAt = new Date();
      warn(shown ? "" : "Paused while you point at a button, so that it holds still.", "paused");
    } catch (error) {
      warn(`${error.message} These figures are from ${readAt.toLocaleTimeString()}.`, "lost");
    }
    if (turn === latest) goOn();
  }

  function warn(text, kind) {
    if (warning.textContent !== text) Object.assign(warning, { textContent: text, className: kind });
  }

  // A link marked data-go is followed at once, and the notice goes along.
  function goOn() {
    const onward = part.querySelector("[data-go]");
    if (onward) {
      sessionStorage.setItem("outcome", JSON.stringify({ text: notice.text }));
      return location.replace(onward.href);
    }
    timer = setTimeout(() => document.hidden || refresh(), warning.textContent || part.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS);
  }

  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  goOn();
  return { refresh };
})();
