// Draws Start's example and follows the visitor's keys and strokes. model.js comes before this file.

const PIXEL = 24; // of a canvas, for each pixel of an image
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function percent(share) {
  if (share < 0.005) return "<1%";
  return share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

class Look {
  constructor(root, data) {
    Object.assign(this, data, { root, turns: { mended: 0, any: 0 }, pen: [0, 0] });
    [this.rows, this.columns] = data.shape;
    this.pad = this.find(".pad");
    const { sequence } = data.nouns;
    root.style.setProperty("--cell", this.rows > this.columns ? "4.2rem" : "6rem");
    this.find(".heading").textContent = data.heading;
    this.find(".overall").textContent = data.overall;
    const typed = this.find(".typed");
    typed.placeholder = typed.ariaLabel = `Or type a ${sequence}`;
    typed.oninput = () => this.type(typed.value);
    this.find(".next-mended").disabled = !data.mended.length;
    this.find(".next-mended").onclick = () => this.next("mended");
    this.find(".next-any").onclick = () => this.next("any");
    this.find(".clear").onclick = () => this.redraw((ink) => ink.fill(0));
    this.find(".restore").onclick = () => {
      this.items[this.selected].drawn = null;
      this.show();
    };
    this.listenToThePad();
    this.next(data.mended.length ? "mended" : "any");
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  next(kind) {
    const { sequence } = this.nouns;
    const picked = kind === "mended" ? "because it is mended" : "at random";
    this.find(".typed").value = "";
    this.open(this[kind][this.turns[kind]++ % this[kind].length], `This ${sequence} was picked ${picked}.`);
    this.root.classList.add("arriving");
  }

  // Each character is written with a test image. Its place picks the hand, so typing on changes no image.
  type(text) {
    const codeOf = (character) => this.labels.indexOf(character.toLowerCase());
    const isKnown = (character) => this.hands[codeOf(character)]?.length;
    const items = [...text].filter(isKnown).map(codeOf).map((truth, place) => ({
      truth,
      ink: this.hands[truth][place % this.hands[truth].length],
    }));
    const unknown = [...new Set(text.replace(/\s/g, ""))].filter((character) => !isKnown(character));
    const left = unknown.length ? ` There is no image of ${unknown.map((each) => `“${each}”`).join(", ")}.` : "";
    if (items.length) this.open(items, `Your ${this.nouns.sequence} is written with test images.${left}`);
    else this.find(".source").textContent = this.source + left;
  }

  open(example, source) {
    const decoded = (text) => [...text].map((letter) => (letter.charCodeAt(0) - 97) / this.darkest);
    this.items = example.map(({ ink, truth }) => ({ given: decoded(ink), drawn: null, truth }));
    this.source = this.find(".source").textContent = source;
    this.label();
    // The item worth a look: one that its neighbours change, or else one that is wrong.
    const changed = this.items.findIndex(({ alone, whole }) => alone !== whole);
    this.selected = Math.max(changed < 0 ? this.items.findIndex(({ alone, truth }) => alone !== truth) : changed, 0);
    const buttons = this.items.map((_, place) => {
      const select = () => {
        this.selected = place;
        this.show();
      };
      return element("button", { onclick: select, ariaLabel: `${this.nouns.item} ${place + 1}` }, element("canvas"));
    });
    this.find(".images").replaceChildren(...buttons);
    this.show();
  }

  label() {
    const scores = this.items.map(({ drawn, given }) => imageScores(this.model, drawn ?? given));
    this.path = asAWhole(this.model, scores);
    this.items.forEach((item, at) => Object.assign(item, { scores: scores[at], alone: argmax(scores[at]), whole: this.path[at] }));
  }

  show() {
    this.label();
    this.root.classList.remove("arriving");
    const chosen = this.items[this.selected];
    [...this.find(".images").children].forEach((button, at) => {
      button.ariaPressed = String(at === this.selected);
      this.paint(button.firstChild, this.items[at], this.hasGreys ? 1 : PIXEL);
    });
    for (const way of ["alone", "whole"]) {
      this.find(`.${way}`).replaceChildren(...this.items.map((item, at) => this.chip(item, way, at)));
    }
    this.find(".finding").textContent = this.finding();
    this.find(".pad-title").replaceChildren(element("b", {}, `Draw over the ${this.nth(chosen)}`), ", or pick another");
    this.find(".restore").disabled = !chosen.drawn;
    this.paint(this.pad, chosen, PIXEL);
    if (this.pad.matches(":focus-visible")) this.paintThePen();
    this.find(".why tbody").replaceChildren(...this.contenders(chosen));
  }

  // Nobody knows the true label of a drawing, so it is neither right nor wrong.
  chip(item, way, place) {
    const isWrong = (name) => !item.drawn && item[name] !== item.truth;
    const verdict = isWrong(way) ? "wrong" : isWrong("alone") ? "mended" : "";
    const text = this.labels[item[way]];
    const title = { wrong: `${text} is wrong: it is ${this.labels[item.truth]}`, mended: `${text} is mended` }[verdict] ?? text;
    return element("div", { className: `label ${verdict}`, role: "listitem", title, style: `--place: ${place}` }, text);
  }

  nth(item) {
    const place = this.items.indexOf(item) + 1;
    const ending = { one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(place)];
    return `${place}${ending ?? "th"} ${this.nouns.item}`;
  }

  finding() {
    const { item: noun } = this.nouns;
    const named = (code) => `“${this.labels[code]}”`;
    const chosen = this.items[this.selected];
    const drawn = chosen.drawn ? chosen : this.items.find((item) => item.drawn);
    if (drawn) {
      if (!drawn.drawn.some(Boolean)) return `Draw a ${noun} in the box, and watch the labels change.`;
      const then = drawn.alone === drawn.whole ? "Its neighbours leave it so" : `Its neighbours make it ${named(drawn.whole)}`;
      return `Alone, your ${this.nth(drawn)} reads as ${named(drawn.alone)}. ${then}.`;
    }
    const [alone, whole] = ["alone", "whole"].map((way) => this.items.filter((item) => item[way] !== item.truth));
    if (!alone.length && !whole.length) return `Both ways get every ${noun} right.`;
    if (alone.length === 1 && !whole.length) {
      const [item] = alone;
      return `Alone, the ${this.nth(item)} is misread as ${named(item.alone)}. Its neighbours mend it to ${named(item.whole)}.`;
    }
    const mended = alone.filter((item) => !whole.includes(item)).length;
    const spoilt = whole.filter((item) => !alone.includes(item)).length;
    const count = alone.length === 1 ? `1 ${noun} is` : `${alone.length || "no"} ${noun}s are`;
    return `Item by item, ${count} wrong. Neighbours mend ${mended || "none"} and spoil ${spoilt || "none"}.`;
  }

  // The two ways' answers and the next best, with the evidence for each as shares over all the labels.
  contenders({ scores, alone, whole }) {
    const neighbours = neighbourScores(this.model, this.path, this.selected);
    const shares = [scores, neighbours, scores.map((score, label) => score + neighbours[label])].map(softmax);
    const ranked = [...scores.keys()].sort((one, other) => shares[2][other] - shares[2][one]);
    const cell = (share) => element("td", { style: `--share: ${100 * share}%` }, percent(share));
    return [...new Set([whole, alone, ...ranked])].slice(0, 3).map((label) =>
      element("tr", {}, element("th", { scope: "row" }, this.labels[label]), ...shares.map((each) => cell(each[label]))),
    );
  }

  // The browser smooths a small canvas as it enlarges it, which makes a coarse grey image easier to read.
  paint(canvas, { drawn, given }, side) {
    Object.assign(canvas, { width: this.columns * side, height: this.rows * side });
    const context = canvas.getContext("2d");
    (drawn ?? given).forEach((ink, at) => {
      context.fillStyle = `rgb(20 26 36 / ${ink})`;
      context.fillRect((at % this.columns) * side, Math.floor(at / this.columns) * side, side, side);
    });
  }

  paintThePen() {
    const context = this.pad.getContext("2d");
    Object.assign(context, { strokeStyle: getComputedStyle(this.root).getPropertyValue("--wrong"), lineWidth: 4 });
    context.strokeRect(this.pen[1] * PIXEL + 2, this.pen[0] * PIXEL + 2, PIXEL - 4, PIXEL - 4);
  }

  redraw(change) {
    const item = this.items[this.selected];
    change((item.drawn ??= [...item.given]));
    this.show();
  }

  // The brush is as the data's own strokes: soft and wide where they have greys, else thin and hard.
  stroke(from, to) {
    const inkAt = (distance) => (this.hasGreys ? Math.min(1.7 - 1.3 * distance, 1) : Number(distance < 0.7));
    const steps = Math.ceil(4 * Math.hypot(to[0] - from[0], to[1] - from[1])) + 1;
    this.redraw((ink) => {
      for (let step = 1; step <= steps; step++) {
        const [down, across] = from.map((start, axis) => start + ((to[axis] - start) * step) / steps);
        ink.forEach((held, at) => {
          const distance = Math.hypot(Math.floor(at / this.columns) + 0.5 - down, (at % this.columns) + 0.5 - across);
          ink[at] = Math.max(held, inkAt(distance));
        });
      }
    });
  }

  listenToThePad() {
    const { pad } = this;
    const place = (event) => [(event.offsetY / pad.clientHeight) * this.rows, (event.offsetX / pad.clientWidth) * this.columns];
    let last;
    pad.onpointerdown = (event) => {
      pad.setPointerCapture(event.pointerId);
      this.stroke(place(event), (last = place(event)));
    };
    pad.onpointermove = (event) => pad.hasPointerCapture(event.pointerId) && this.stroke(last, (last = place(event)));
    pad.onfocus = pad.onblur = () => this.show();
    pad.onkeydown = (event) => {
      if (event.key in ARROWS) {
        this.pen = this.pen.map((at, axis) => Math.min(Math.max(at + ARROWS[event.key][axis], 0), this.shape[axis] - 1));
        this.show();
      } else if (event.key === " ") {
        const at = this.pen[0] * this.columns + this.pen[1];
        this.redraw((ink) => (ink[at] = Number(ink[at] < 0.5)));
      } else return;
      event.preventDefault();
    };
  }
}

// Streamlit calls this again whenever the page runs, which must not undo what the visitor did.
export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".look");
  root.look ??= new Look(root, data);
  // Streamlit's shortcuts, such as R for rerun, cannot see that a key went to a box in here.
  root.onkeyup = root.onkeypress = root.onkeydown = (event) => event.stopPropagation();
}
