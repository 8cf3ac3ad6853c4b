// Draws a page's charts, and runs a lesson: predict first, then see. The HTML in its data is already escaped.
"use strict";
(() => {
  const FINGER = 24; // pixels
  const data = JSON.parse(document.getElementById("data").textContent);
  const find = (selector) => document.querySelector(selector);
  const phone = matchMedia("(max-width: 600px)");
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const drawn = new Map(); // for each figure: its chart, and the promise of its drawing

  function add(parent, tag, properties) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  function draw(figure, chart) {
    drawn.get(figure)?.drawing.then((old) => old.finalize());
    figure.replaceChildren();
    add(add(figure, "p"), "b", { textContent: chart.title });
    const holder = add(figure, "div", { className: "drawing" });
    const caption = add(figure, "figcaption", { className: "note", textContent: `${chart.caption} ` });
    if (chart.csv) {
      const href = `data:text/csv;charset=utf-8,${encodeURIComponent(chart.csv)}`;
      add(caption, "a", { textContent: "The numbers (CSV)", download: chart.file, href });
    }
    const layout = phone.matches ? chart.narrow : chart.wide;
    const spec = structuredClone({ ...layout, datasets: chart.datasets, background: "transparent" });
    const tooltip = { theme: dark.matches ? "dark" : "light" };
    const drawing = vegaEmbed(holder, spec, { mode: "vega-lite", renderer: "svg", actions: false, tooltip });
    drawn.set(figure, { chart, drawing });
  }

  // A finger cannot hover, and is wider than a mark. So a tap shows the tooltip of the nearest one.
  async function tapped(event) {
    const figure = event.target.closest("figure");
    const { view } = (await (drawn.get(figure) ?? [...drawn.values()][0])?.drawing) ?? {};
    let [nearest, least] = [null, FINGER];
    for (const mark of figure?.querySelectorAll(".role-mark > *") ?? []) {
      const box = mark.getBoundingClientRect();
      const across = Math.max(box.left - event.clientX, event.clientX - box.right, 0);
      const distance = Math.hypot(across, Math.max(box.top - event.clientY, event.clientY - box.bottom, 0));
      if (mark.__data__?.tooltip && distance < least) [nearest, least] = [mark.__data__, distance];
    }
    view?.tooltip()(null, event, nearest, nearest?.tooltip);
  }

  function redraw() {
    for (const [figure, { chart }] of drawn) if (figure.offsetParent) draw(figure, chart);
  }

  function place(selector, html) {
    find(selector).hidden = !html;
    find(`${selector} > div`).innerHTML = html;
  }

  function runLesson() {
    const controls = find("#controls");
    let guess = null; // once made: the choice, and the case that it was about

    function currentCase() {
      const chosen = [...new FormData(controls)];
      return data.cases.find((each) => chosen.every(([name, value]) => each.setting[name] === value));
    }

    function outcome(shown) {
      const answer = data.choices[shown.answer];
      if (guess.about !== shown || guess.choice === null) return `${answer}.`;
      if (guess.choice === shown.answer) return `${answer}, as you predicted.`;
      return `${answer} (you predicted “${data.choices[guess.choice]}”).`;
    }

    function show() {
      const shown = currentCase();
      find("#before").hidden = Boolean(guess);
      find("#after").hidden = !guess;
      // Once the result is out, it comes first.
      if (guess) find("#after").after(find("#setting"));
      else controls.before(find("#setting"));
      if (!guess) {
        draw(find("#sketch"), shown.sketch);
        place("#sample", shown.sample);
        return;
      }
      find("#outcome > span").textContent = outcome(shown);
      draw(find("#chart"), shown.chart);
      find("#measured").innerHTML = shown.measured;
      place("#example", shown.example);
      find("#why").innerHTML = shown.why;
    }

    function followAddress() {
      const wanted = new URLSearchParams(location.hash.slice(1));
      HTMLFormElement.prototype.reset.call(controls); // a control named "reset" would hide the method
      for (const input of controls.querySelectorAll("input")) {
        if (wanted.get(input.name) === input.value) input.checked = true;
      }
      show();
    }

    controls.addEventListener("change", () => {
      history.replaceState(null, "", `#${new URLSearchParams(new FormData(controls))}`);
      show();
    });
    for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());
    find("#ask").addEventListener("submit", () => {
      guess = { choice: new FormData(find("#ask")).get("guess"), about: currentCase() };
      show();
      find("#outcome").focus({ preventScroll: true });
      scrollTo(0, 0);
    });
    find("#again").addEventListener("click", () => {
      guess = null;
      find("#ask").reset();
      show();
      find("#ask input").focus();
    });
    addEventListener("hashchange", followAddress);
    followAddress();
  }

  for (const query of [phone, dark]) query.addEventListener("change", redraw);
  document.addEventListener("click", tapped);
  // A finger that lifts has not left the mark, so its tooltip stays until the next tap.
  let byFinger = false;
  addEventListener("pointerdown", (event) => (byFinger = event.pointerType === "touch"), true);
  for (const leaving of ["pointerout", "mouseout"]) {
    addEventListener(leaving, (event) => byFinger && event.stopPropagation(), true);
  }
  if (data.cases) runLesson();
  else document.querySelectorAll(".pinned").forEach((figure, number) => draw(figure, data.charts[number]));
})();
