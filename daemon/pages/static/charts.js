// The charts with two scales, drawn by Chart.js from the data on each canvas.
"use strict";
{
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const percent = (share) => `${Math.round(100 * share)}%`;
  const SHAPES = ["circle", "triangle", "rect", "rectRot"];
  const DASHES = [[], [7, 3], [2, 3], [9, 3, 2, 3]];

  function trend(series, { by }) {
    const datasets = series.map(({ name, whole, points }, i) => {
      const ink = colour(whole ? "ink" : `hue-${Math.max(i - 1, 0)}`);
      const look = { borderColor: ink, backgroundColor: ink, borderDash: DASHES[i], pointStyle: SHAPES[i] };
      return { label: name, data: points, borderWidth: whole ? 2.5 : 1.8, pointRadius: 3.5, ...look };
    });
    const callbacks = {
      title: ([{ raw }]) => raw.period,
      label: ({ dataset, raw }) => ` ${dataset.label}: ${percent(raw.y)} of ${raw.opinions}`,
    };
    return {
      type: "line",
      data: { datasets },
      options: {
        cubicInterpolationMode: "monotone",
        interaction: { mode: "nearest", axis: "x", intersect: false },
        scales: {
          x: { type: "time", time: { unit: by, displayFormats: { quarter: "yyyy QQQ" } }, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 24 } },
          y: { min: 0, max: 1, ticks: { stepSize: 0.25, callback: percent }, border: { display: false } },
        },
        plugins: {
          legend: { position: "bottom", align: "start", labels: { usePointStyle: true, boxHeight: 7, padding: 16 } },
          tooltip: { usePointStyle: true, callbacks },
        },
      },
    };
  }

  function priorities(aspects) {
    const data = aspects.filter((row) => row.satisfaction !== null).map((row) => ({ x: row.importance, y: row.satisfaction, ...row }));
    const fixes = data.map((row) => row.advice.startsWith("fix"));
    const look = {
      pointStyle: fixes.map((fix) => (fix ? "triangle" : "circle")),
      pointRadius: fixes.map((fix) => (fix ? 8 : 6)),
      pointHoverRadius: 9,
      pointBorderWidth: 0,
      pointBackgroundColor: data.map((row, i) => colour(fixes[i] ? "negative" : row.advice === "keep" ? "positive" : "edge")),
    };
    const callbacks = {
      title: (points) => points.map(({ raw }) => raw.aspect),
      label: ({ raw }) => [
        `Importance ${percent(raw.x)} (${percent(raw.low)} to ${percent(raw.high)})`,
        `Satisfaction ${raw.y.toFixed(2)}, from ${raw.mentions} reviews`,
      ],
    };
    const grid = { color: ({ tick }) => colour(tick?.value === 0 ? "edge" : "line") };
    const title = (text) => ({ display: true, text });
    return {
      type: "scatter",
      data: { datasets: [{ data, ...look }] },
      options: {
        scales: {
          x: { min: 0, grace: "8%", title: title("Importance"), ticks: { callback: percent, maxTicksLimit: 8, maxRotation: 0 } },
          y: { suggestedMin: 0, suggestedMax: 0.5, grid, title: title("Satisfaction"), ticks: { maxTicksLimit: 7 } },
        },
        plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks } },
      },
      plugins: [{ id: "priorities", beforeDraw: (chart) => shadeCorner(chart, data.length), afterDatasetsDraw: drawNames }],
    };
  }

  // As the ranking's advice draws it: over an even share of the weight, and a satisfaction under 0.5.
  function shadeCorner({ ctx, chartArea, scales }, nAspects) {
    const x = Math.min(scales.x.getPixelForValue(1 / nAspects), chartArea.right);
    const y = Math.max(scales.y.getPixelForValue(0.5), chartArea.top);
    ctx.save();
    Object.assign(ctx, { fillStyle: colour("negative"), globalAlpha: 0.09 });
    ctx.fillRect(x, y, chartArea.right - x, chartArea.bottom - y);
    ctx.restore();
  }

  // Each name takes the first free place around its point, the most important aspect first.
  function drawNames(chart) {
    const [{ ctx, chartArea }, points] = [chart, chart.getDatasetMeta(0).data];
    const taken = points.map(({ x, y }) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }));
    const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    const isFree = (box) => box.x > chartArea.left && box.x + box.width < chart.width && box.y >= 0 && !taken.some((other) => overlap(box, other));
    ctx.save();
    Object.assign(ctx, { font: `12px ${Chart.defaults.font.family}`, fillStyle: colour("ink"), textBaseline: "top" });
    chart.data.datasets[0].data.forEach(({ aspect }, i) => {
      const { width } = ctx.measureText(aspect);
      const around = [[10, -6], [-10 - width, -6], [-width / 2, -22], [-width / 2, 10], [7, -18], [7, 7], [-7 - width, -18], [-7 - width, 7]];
      const box = around.map(([dx, dy]) => ({ x: points[i].x + dx, y: points[i].y + dy, width, height: 13 })).find(isFree);
      if (!box) return;
      taken.push(box);
      ctx.fillText(aspect, box.x, box.y);
    });
    ctx.restore();
  }

  function draw() {
    Object.assign(Chart.defaults, { color: colour("quiet"), borderColor: colour("line"), animation: false, maintainAspectRatio: false });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.datasets.line.clip = Chart.defaults.datasets.scatter.clip = 10;
    for (const canvas of document.querySelectorAll("[data-chart]")) {
      const describe = { trend, priorities }[canvas.dataset.chart];
      Chart.getChart(canvas)?.destroy();
      new Chart(canvas, describe(JSON.parse(canvas.dataset.series), canvas.dataset));
    }
  }

  draw();
  matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", draw);
}
