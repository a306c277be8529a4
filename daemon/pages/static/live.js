// Keeps a view's [data-live] part current. Only what differs is touched, so controls, focus and selection stay.
"use strict";
{
  const [BUSY_MS, IDLE_MS] = [1000, 5000];
  const live = document.querySelector("[data-live]");
  const warning = Object.assign(document.createElement("p"), { id: "stale", role: "alert" });
  let [timer, readAt, latest] = [null, new Date(), 0];

  // Rows have a data-key, so each keeps its own element when others come and go.
  function morph(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data !== fresh.data && (old.data = fresh.data));
    if (old.isEqualNode(fresh) || old.matches("dialog[open]")) return;
    const keepsOpen = (name) => name === "open" && old.matches("details");
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name) && !keepsOpen(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    const key = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
    const unused = Map.groupBy(old.childNodes, key);
    const pairs = [...fresh.childNodes].map((child) => [unused.get(key(child))?.shift(), child]);
    for (const left of [...unused.values()].flat()) left.remove();
    pairs.forEach(([kept, child], i) => {
      if (old.childNodes[i] !== (kept ?? child)) old.insertBefore(kept ?? child, old.childNodes[i] ?? null);
      if (kept) morph(kept, child);
    });
  }

  window.refresh = async () => {
    const turn = ++latest;
    clearTimeout(timer);
    try {
      const text = await (await request(location.href)).text();
      if (turn !== latest) return;
      morph(live, new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]"));
      [readAt, warning.textContent] = [new Date(), ""];
      const next = live.querySelector("[data-go]");
      if (next) return location.replace(next.href);
    } catch (error) {
      warning.textContent = `${error.message} These figures are from ${readAt.toLocaleTimeString()}.`;
    }
    if (turn === latest) refreshSoon();
  };

  function refreshSoon() {
    timer = setTimeout(() => document.hidden || refresh(), live.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS);
  }

  if (live) {
    document.body.append(warning);
    document.addEventListener("visibilitychange", () => document.hidden || refresh());
    refreshSoon();
  } else delete window.refresh;
}
