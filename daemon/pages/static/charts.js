// The charts with two scales. They are drawn here, not by the server, to fit their text to the width.
"use strict";
{
  const percent = (share) => `${Number((100 * share).toFixed(share < 0.1 ? 1 : 0))}%`;
  const MARKS = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0", // a circle, a triangle, a square and a diamond
    "m0 -5l5 8.5h-10z",
    "m-3.5 -3.5h7v7h-7z",
    "m0 -5l5 5l-5 5l-5 -5z",
  ];
  const NEAR = 14; // pixels from a point, within which a click opens it
  const DASHES = ["none", "7 3", "2 3", "9 3 2 3"];
  const [LEFT, TOP, RIGHT, LINE] = [44, 12, 14, 22]; // margins and a line of text, in pixels

  function add(parent, tag, attributes, text = "") {
    const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return Object.assign(element, { textContent: text });
  }

  const scale = (low, high, from, to) => (value) => from + ((to - from) * (value - low)) / (high - low);

  // About n round values, from at or below `low` to at or above `high`.
  function ticks(low, high, n) {
    const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1].find((size) => (high - low) / size <= n) ?? 1;
    const first = Math.floor(low / step);
    return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
  }

  function yAxis(svg, values, y, left, right, name) {
    for (const value of values) {
      add(svg, "path", { class: value ? "rule" : "rule zero", d: `M${left} ${y(value)}H${right}` });
      add(svg, "text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, name(value));
    }
  }

  // Writes the text in the first of its places, [x, y, anchor], that is inside the chart and free.
  function label(svg, taken, text, places, attributes = {}) {
    const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    for (const [x, y, anchor] of places) {
      const element = add(svg, "text", { x, y, "text-anchor": anchor, ...attributes }, text);
      const box = element.getBBox();
      const inside = box.x >= 0 && box.y >= 0 && box.x + box.width <= svg.clientWidth;
      if (inside && !taken.some((other) => overlap(box, other))) return taken.push(box);
      element.remove();
    }
  }

  function xAxis(svg, names, y) {
    const taken = [];
    for (const [x, name] of names) {
      if (label(svg, taken, name, [[x, y, "middle"], [x + RIGHT - 1, y, "end"]])) taken.at(-1).width += LINE;
    }
  }

  // Each kind of chart returns its points, each with what the pointer shows there and the key of its link in the table.
  function trend(svg, series, right, height) {
    const looks = series.map(({ whole }, i) => ({ class: whole ? "series whole" : `series hue-${i - series[0].whole}` }));
    const legend = add(svg, "g", {});
    let [at, rows] = [0, 0];
    series.forEach(({ name }, i) => {
      const key = add(legend, "g", looks[i]);
      add(key, "path", { class: "point", d: `M6 -4${MARKS[i]}` });
      add(key, "text", { x: 17 }, name.length > 36 ? `${name.slice(0, 35)}…` : name);
      const { width } = key.getBBox();
      if (at && at + width > right) [at, rows] = [0, rows + 1];
      key.setAttribute("transform", `translate(${at} ${LINE * rows})`);
      at += width + LINE;
    });
    const bottom = height - LINE * (rows + 2.6);
    legend.setAttribute("transform", `translate(0 ${bottom + 2.3 * LINE})`);
    const periods = [...new Map(series.flatMap(({ points }) => points.map(({ x, period }) => [Date.parse(x), period])))];
    periods.sort(([a], [b]) => a - b);
    const highest = Math.max(0.001, ...series.flatMap(({ points }) => points.map(({ y }) => y)));
    const shares = "fitted" in svg.dataset ? ticks(0, highest, 5) : [0, 0.25, 0.5, 0.75, 1];
    const [x, y] = [scale(periods[0][0], periods.at(-1)[0], LEFT, right), scale(0, shares.at(-1), bottom, TOP)];
    yAxis(svg, shares, y, LEFT, right, percent);
    xAxis(svg, periods.map(([time, period]) => [x(time), period]), bottom + LINE);
    return series.flatMap(({ name, points, line: number }, i) => {
      const placed = points.map((point) => ({
        x: x(Date.parse(point.x)),
        y: y(point.y),
        reading: `${point.period}\n${name}: ${percent(point.y)} of ${point.of}`,
        key: `${number} ${point.period}`,
      }));
      const line = add(svg, "g", looks[i]);
      add(line, "polyline", { points: placed.map(({ x, y }) => `${x},${y}`).join(" "), "stroke-dasharray": DASHES[i] });
      add(line, "path", { class: "point", d: placed.map(({ x, y }) => `M${x} ${y}${MARKS[i]}`).join("") });
      return placed;
    });
  }

  function priorities(svg, aspects, right, height) {
    const rows = aspects.filter((row) => row.satisfaction !== null);
    const [left, bottom, levels] = [LEFT + LINE / 2, height - 2 * LINE, rows.map((row) => row.satisfaction)];
    const xs = ticks(0, 1.08 * Math.max(0.01, ...rows.map((row) => row.importance)), 7);
    const ys = ticks(Math.min(0, ...levels), Math.max(0.5, ...levels), 7);
    const [x, y] = [scale(0, xs.at(-1), left, right), scale(ys[0], ys.at(-1), bottom, TOP)];
    // As the ranking's advice draws it: over an even share of the weight, and a satisfaction under 0.5.
    add(svg, "path", { class: "corner", d: `M${Math.min(x(1 / rows.length), right)} ${y(0.5)}H${right}V${bottom}H${Math.min(x(1 / rows.length), right)}z` });
    for (const value of xs) add(svg, "path", { class: "rule", d: `M${x(value)} ${TOP}V${bottom}` });
    yAxis(svg, ys, y, left, right, (value) => value.toFixed(1));
    xAxis(svg, xs.map((value) => [x(value), percent(value)]), bottom + LINE - 4);
    add(svg, "text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, "Importance");
    add(svg, "text", { x: -bottom / 2, y: 12, "text-anchor": "middle", transform: "rotate(-90)" }, "Satisfaction");
    const placed = rows.map((row) => {
      const [fix, at] = [row.advice.startsWith("fix"), { x: x(row.importance), y: y(row.satisfaction) }];
      const side = fix ? "negative" : row.advice === "keep" ? "positive" : "";
      add(svg, "path", { class: `point ${side}`, d: `M0 0${MARKS[+fix]}`, transform: `translate(${at.x} ${at.y}) scale(1.5)` });
      const importance = `Importance ${percent(row.importance)} (${percent(row.low)} to ${percent(row.high)})`;
      return { ...at, key: row.rank, reading: `${row.aspect}\n${importance}\nSatisfaction ${row.satisfaction.toFixed(2)}, from ${row.mentions} reviews` };
    });
    // Each name takes the first free place around its point, the most important aspect first.
    const taken = [{ x: 0, y: 0, width: left, height }, ...placed.map(({ x, y }) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }))];
    const around = [[10, 4, "start"], [-10, 4, "end"], [0, -11, "middle"], [0, 20, "middle"], [7, -8, "start"], [7, 17, "start"], [-7, -8, "end"], [-7, 17, "end"]];
    placed.forEach(({ x, y }, i) => label(svg, taken, rows[i].aspect, around.map(([dx, dy, anchor]) => [x + dx, y + dy, anchor]), { class: "name" }));
    return placed;
  }

  for (const svg of document.querySelectorAll("[data-chart]")) {
    let points;
    const draw = () => {
      const [width, height] = [svg.clientWidth, svg.clientHeight];
      svg.replaceChildren();
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
      points = { trend, priorities }[svg.dataset.chart](svg, JSON.parse(svg.dataset.series), width - RIGHT, height);
    };
    draw();
    new ResizeObserver(draw).observe(svg.parentElement);
    const nearest = (event) => {
      const box = svg.getBoundingClientRect();
      const distance = ({ x, y }) => Math.hypot(box.left + x - event.clientX, box.top + y - event.clientY);
      const point = points.toSorted((a, b) => distance(a) - distance(b))[0];
      const link = point && distance(point) < NEAR && svg.closest("[data-figure]").querySelector(`[data-point="${point.key}"] a[href]`);
      svg.classList.toggle("pointing", Boolean(link));
      return { reading: point?.reading, link };
    };
    followPointer(svg, (event) => nearest(event).reading);
    svg.addEventListener("click", (event) => nearest(event).link?.click?.());
  }
}
