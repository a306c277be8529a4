// Loading a file: each choice is previewed by the server, and then the file is stored and the fit begun.
"use strict";
{
  const [chooser, form, progress] = ["file", "preview", "reading"].map((id) => document.getElementById(id));
  let queue = Promise.resolve();

  // One at a time, so that a file is loaded as its last preview showed it.
  function inTurn(saying, step) {
    const say = (text, failed) => Object.assign(progress, { textContent: text, className: failed ? "problem" : "quiet" });
    queue = queue.then(async () => {
      say(saying);
      form.ariaBusy = "true";
      await step(chooser.files[0]).then(() => say(""), (error) => say(error.message, true).scrollIntoView({ block: "nearest" }));
      form.ariaBusy = null;
    });
  }

  function choices(file) {
    return new URLSearchParams([["file", file.name], ...new FormData(form)]);
  }

  async function send(url, file) {
    const most = chooser.dataset.mostMegabytes;
    if (file.size > most * 2 ** 20) throw new Error(`${file.name} is larger than ${most} MB. Load it with topicloom ingest.`);
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} has changed or gone since you chose it. Choose it again.`);
    });
    const response = await authorised(url, { body });
    if (!response) throw new Error("Loading a file needs the token. Choose the file again to give it.");
    return response;
  }

  async function preview(file) {
    const fresh = form.cloneNode();
    fresh.innerHTML = await (await send(`load?${choices(file)}`, file)).text();
    morph(form, fresh);
  }

  async function load(file) {
    if (!form.querySelector("[data-ready]")) throw new Error("No record can be read yet. See what is wrong under “How it is read”.");
    const options = choices(file);
    const kind = options.get("kind");
    options.delete("kind");
    options.set("replace", options.has("replace"));
    const report = await (await send(`api/ingest/${kind}?${options}`, file).catch(explain)).json();
    await write("tick", { flush: true });
    const counts = [[report.stored, "stored"], [report.corrected, "replaced"], [report.unchanged, "already there"], [report.rejected, "set aside under Operations, Rejections"]];
    sessionStorage.setItem("outcome", JSON.stringify({ text: `${file.name}: ${worded(counts)}` }));
    location.assign(`fitting?${new URLSearchParams({ kind, domain: options.get("domain") ?? "" })}`);
  }

  // A preview cannot know which ids are taken.
  function explain(error) {
    throw error.status === 422 ? new Error("Nothing was stored: other records have these ids. Tick “Replace”, or take the id from no column.") : error;
  }

  chooser.addEventListener("click", () => (chooser.value = "")); // so that the same file can be chosen again
  chooser.addEventListener("change", () =>
    inTurn("Reading the file…", async (file) => {
      form.replaceChildren();
      if (file) await preview(file);
    }),
  );
  chooser.addEventListener("cancel", () => form.replaceChildren());
  form.addEventListener("change", () => inTurn("Reading the file again…", preview));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn("Storing the records…", load);
  });
}
