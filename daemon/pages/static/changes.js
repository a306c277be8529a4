// Changes made in place: the token, the write, what it did, and its undoing. See `change` in parts/forms.html.
"use strict";

// The answer to a write, or null if the person gives up on the token.
async function authorised(url, options, refused = false) {
  const token = sessionStorage.getItem("token") || (await askForToken(refused));
  if (!token) return null;
  sessionStorage.setItem("token", token);
  const bytes = String.fromCharCode(...new TextEncoder().encode(token));
  try {
    return await request(url, { ...options, method: "POST", headers: { ...options.headers, Authorization: `Bearer ${bytes}` } });
  } catch (error) {
    if (error.status !== 401) throw error;
    sessionStorage.removeItem("token");
    return authorised(url, options, true);
  }
}

function askForToken(refused) {
  const dialog = document.getElementById("token");
  const form = dialog.querySelector("form");
  form.reset();
  dialog.querySelector(".problem").hidden = !refused;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "given" && form.elements.token.value.trim());
  });
}

function write(command, given) {
  return authorised(`api/${command}`, { headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) });
}

// Texts and numbers as one text. A pair such as [3, "stored"] is a sentence, and is left out at 0.
function worded(parts) {
  const word = (part) => (typeof part === "number" ? part.toLocaleString("en") : (part ?? ""));
  return parts.map((part) => (Array.isArray(part) ? (part[0] ? `${word(part[0])} ${part[1]}. ` : "") : word(part))).join("");
}

{
  // Empty fields are left out, unless they are marked data-may-be-empty. Those marked data-list are gathered by name,
  // each after its data-prefix.
  function fieldsOf(form) {
    const given = {};
    for (const field of form.elements) {
      const unticked = ["checkbox", "radio"].includes(field.type) && !field.checked;
      if (!field.name || unticked || !(field.value || "mayBeEmpty" in field.dataset)) continue;
      given[field.name] = "list" in field.dataset ? [...(given[field.name] ?? []), (field.dataset.prefix ?? "") + field.value] : field.value;
    }
    return given;
  }

  // The plan, with each {answered: "a.0.b"} replaced by that part of `known`.
  function filled(plan, known) {
    const part = (path) => path.split(".").reduce((whole, key) => whole?.[key], known);
    return JSON.parse(plan, (_, value) => (value?.answered ? (part(value.answered) ?? null) : value));
  }

  async function submit(form) {
    const plan = form.dataset.plan;
    const given = { ...JSON.parse(plan).given, ...fieldsOf(form) };
    const response = await write(form.dataset.write, given);
    if (!response) return;
    const { done, undo, then, refusal } = filled(plan, { ...given, ...(await response.json()) });
    if (refusal) throw new Error(refusal);
    const destination = new URL(then?.[0] ?? location.href, location.href);
    for (const [name, value] of Object.entries(then?.[1] ?? {})) destination.searchParams.set(name, value);
    form.closest("dialog")?.close();
    await arrive(destination.href, { text: worded(done), undo, from: location.href });
  }

  async function takeBack({ undo, from }) {
    if (await write(...undo)) await arrive(from, { text: "Undone." });
  }

  // Shows the store as it now is, and then what was done.
  async function arrive(url, outcome) {
    if (url === location.href && live) {
      await live.refresh({ asked: true });
      return report(outcome);
    }
    sessionStorage.setItem("outcome", JSON.stringify(outcome));
    history.replaceState(null, "", url);
    location.reload();
  }

  function report(outcome) {
    notice.show(outcome.text, { undo: outcome.undo && (() => takeBack(outcome).catch(fail)) });
  }

  // In a dialog, the cause stands beside what was typed.
  function fail(error, form) {
    const beside = form?.querySelector("[role=alert]");
    if (beside) Object.assign(beside, { textContent: error.message, hidden: false });
    else notice.show(error.message, { failed: true });
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.dataset.write) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await submit(form).catch((error) => fail(error, form));
    form.ariaBusy = null;
  });
  document.addEventListener("click", (event) => {
    const { target } = event;
    // The second half of a double click would land on the button that took the first one's place.
    if (event.detail > 1 && target.closest("form.change")) event.preventDefault();
    document.getElementById(target.closest("[data-opens]")?.dataset.opens)?.showModal();
    target.closest("[data-closes]")?.closest("dialog").close();
  });
  const outcome = sessionStorage.getItem("outcome");
  sessionStorage.removeItem("outcome");
  if (outcome) report(JSON.parse(outcome));
}
