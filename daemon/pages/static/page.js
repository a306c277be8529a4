// What every served view has: the notice, requests to the server, and a Back that is never stale.
"use strict";

const notice = {
  box: document.getElementById("notice"),

  // It stays until it is closed, so that nobody has to race it to Undo.
  show(text, { failed = false, undo = null } = {}) {
    const [message, undoButton, closeButton] = this.box.children;
    message.textContent = text;
    this.box.classList.toggle("failed", failed);
    undoButton.hidden = !undo;
    undoButton.onclick = undo;
    closeButton.hidden = !text;
    if (!undo) return;
    this.left = document.activeElement;
    this.box.focus({ preventScroll: true });
  },

  get text() {
    return this.box.firstElementChild.textContent;
  },

  close() {
    if (this.box.contains(document.activeElement)) this.left?.focus({ preventScroll: true });
    this.show("");
  },
};
notice.box.lastElementChild.addEventListener("click", () => notice.close());
notice.box.addEventListener("keydown", (event) => event.key === "Escape" && notice.close());

// The response, or an error that says in plain words why there is none.
async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  const message = answer.error ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { status: response.status });
}

addEventListener("pageshow", (event) => event.persisted && location.reload());

// An address holds only what was chosen.
document.addEventListener("formdata", ({ formData }) => {
  const chosen = [...formData].filter(([, value]) => value !== "");
  for (const name of new Set(formData.keys())) formData.delete(name);
  for (const [name, value] of chosen) formData.append(name, value);
});
