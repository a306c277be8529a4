// What the pointer and the keyboard add to figures that the server has drawn.
"use strict";

// Shows beside the pointer whatever `read` returns for its place.
function followPointer(figure, read) {
  const tip = document.getElementById("tip");
  figure.addEventListener("pointermove", (event) => {
    tip.textContent = read(event) || "";
    tip.hidden = !tip.textContent;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
    tip.style.left = `${Math.min(event.clientX + 12, rightmost)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
  figure.addEventListener("pointerleave", () => (tip.hidden = true));
}

{
  function spansOf(figure) {
    return JSON.parse(figure.closest("[data-spans]").dataset.spans);
  }

  function columnAt(figure, event, columns) {
    const box = figure.getBoundingClientRect();
    const column = Math.floor((columns * (event.clientX - box.left)) / box.width);
    return Math.min(Math.max(column, 0), columns - 1);
  }

  for (const figure of document.querySelectorAll("[data-readings]")) {
    followPointer(figure, (event) => {
      const spans = spansOf(figure);
      const column = columnAt(figure, event, spans.length);
      const reading = JSON.parse(figure.dataset.readings)[column];
      return reading && `${spans[column].name}\n${reading}`;
    });
  }

  // A drag leads to the address in data-brush, with the days that it covered.
  for (const figure of document.querySelectorAll("[data-brush]")) {
    const [spans, marked] = [spansOf(figure), figure.firstElementChild];
    const [step, before] = [figure.viewBox.baseVal.width / spans.length, marked.getAttribute("d")];
    let start;
    const dragged = (event) => [start, columnAt(figure, event, spans.length)].sort((a, b) => a - b);
    figure.addEventListener("pointerdown", (event) => {
      start = columnAt(figure, event, spans.length);
      figure.setPointerCapture(event.pointerId);
    });
    figure.addEventListener("pointermove", (event) => {
      if (!figure.hasPointerCapture(event.pointerId)) return;
      const [first, last] = dragged(event);
      marked.setAttribute("d", `M${step * first} 0H${step * (last + 1)}v400H${step * first}z`);
    });
    figure.addEventListener("pointercancel", () => marked.setAttribute("d", before));
    figure.addEventListener("pointerup", (event) => {
      if (!figure.hasPointerCapture(event.pointerId)) return;
      const [first, last] = dragged(event);
      const chosen = spans.slice(first, last + 1).filter(Boolean);
      marked.setAttribute("d", before); // as Back must find it
      if (!chosen.length) return;
      const address = new URL(figure.dataset.brush, location.href);
      address.searchParams.set("since", chosen[0].first);
      address.searchParams.set("until", chosen.at(-1).last);
      location.assign(address);
    });
  }

  for (const graph of document.querySelectorAll(".graph")) {
    const trace = (key) => {
      graph.classList.toggle("tracing", key !== undefined);
      for (const edge of graph.querySelectorAll("path")) {
        edge.classList.toggle("traced", [edge.dataset.start, edge.dataset.end].includes(key));
      }
    };
    for (const node of graph.querySelectorAll("[data-node]")) {
      for (const type of ["pointerenter", "focus"]) node.addEventListener(type, () => trace(node.dataset.node));
      for (const type of ["pointerleave", "blur"]) node.addEventListener(type, () => trace());
    }
  }
}
