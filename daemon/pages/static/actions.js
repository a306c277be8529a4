// Writes and downloads through the API, and the views that keep themselves up to date.
"use strict";
{
  const [BUSY_MS, IDLE_MS, NOTICE_MS] = [1000, 5000, 6000];
  const notice = document.getElementById("notice");
  let noticeTimer;

  function tell(text, failed = false) {
    notice.textContent = text;
    notice.classList.toggle("failed", failed);
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS * (failed ? 3 : 1));
  }

  function askForToken(again) {
    const dialog = document.getElementById("token");
    const form = dialog.querySelector("form");
    form.reset();
    dialog.querySelector(".problem").hidden = !again;
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => {
      dialog.onclose = () => resolve(dialog.returnValue === "given" && form.elements.token.value.trim());
    });
  }

  async function post(command, given, headers = {}) {
    const response = await fetch(`api/${command}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(given),
    }).catch(() => {
      throw new Error("The server does not answer. Is it still running?");
    });
    if (response.ok) return response;
    const told = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    throw Object.assign(new Error(told.error), { status: response.status });
  }

  // False if the person gives up on the token.
  async function write(command, given, again = false) {
    const token = sessionStorage.getItem("token") || (await askForToken(again));
    if (!token) return false;
    sessionStorage.setItem("token", token);
    try {
      const bytes = String.fromCharCode(...new TextEncoder().encode(token));
      return await post(command, given, { Authorization: `Bearer ${bytes}` });
    } catch (error) {
      if (error.status !== 401) throw error;
      sessionStorage.removeItem("token");
      return write(command, given, true);
    }
  }

  async function submit(form, button) {
    const fields = [...form.elements].filter((f) => f.name && (f.value || "mayBeEmpty" in f.dataset));
    const given = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
    const response = await write(button?.dataset.write ?? form.dataset.write, given);
    if (!response) return;
    const answer = await response.json();
    if (Array.isArray(answer) && answer.every((row) => row.state === "frozen")) {
      throw new Error("There is nothing to fit: its text was pruned.");
    }
    if (document.querySelector("[data-live]")) {
      tell(form.dataset.done);
      return refresh();
    }
    sessionStorage.setItem("notice", form.dataset.done);
    location.reload();
  }

  async function save({ save: command, format, given }) {
    const response = await post(command, { ...JSON.parse(given), format });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `${command}.${format}` }).click();
  }

  let refreshTimer;

  async function refresh() {
    const live = document.querySelector("[data-live]");
    try {
      if (!document.hidden && !document.querySelector("dialog[open]") && getSelection().isCollapsed) {
        const text = await (await fetch(location.href)).text();
        const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]");
        if (!fresh.isEqualNode(live)) replace(live, fresh);
      }
    } catch {
      tell("The server does not answer, so these figures are not current.", true);
    }
    refreshSoon();
  }

  function refreshSoon() {
    clearTimeout(refreshTimer);
    refreshTimer = setTimeout(refresh, document.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS);
  }

  // Keeps the keyboard's place, and how far tables are scrolled.
  function replace(old, fresh) {
    const name = (element) => element.ariaLabel ?? element.href;
    const focused = old.contains(document.activeElement) && name(document.activeElement);
    const scrolled = [...old.querySelectorAll(".scrolls")].map((box) => box.scrollLeft);
    old.replaceWith(fresh);
    fresh.querySelectorAll(".scrolls").forEach((box, i) => (box.scrollLeft = scrolled[i]));
    const controls = [...fresh.querySelectorAll("a, button, [tabindex]")];
    controls.find((control) => name(control) === focused)?.focus({ preventScroll: true });
  }

  const failed = (error) => tell(error.message, true);
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.write) return;
    event.preventDefault();
    submit(event.target, event.submitter).catch(failed);
  });
  for (const button of document.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => save(button.dataset).catch(failed));
  }
  if (document.querySelector("[data-live]")) refreshSoon();
  if (sessionStorage.getItem("notice")) tell(sessionStorage.getItem("notice"));
  sessionStorage.removeItem("notice");
}
