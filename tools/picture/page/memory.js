// What is in memory: a chart of offsets against time, and a table.

function kindColour(kind) {
  if (kind === "line buffer" || kind === "FIFO") return "lines";
  return kind === "tensor" || kind === "weights" ? kind : "scratch";
}

function lowestOffset(allocation) {
  return allocation.spans.reduce((lowest, span) => Math.min(lowest, span.begin), Infinity);
}

// Where each tick starts, and the last one ends, from 0 to 1. Each node gets the same width in all,
// however many strips it is cut into.
function tickEdges(ticks) {
  const turns = groupBy(ticks, (tick) => [tick.layer]);
  const edges = [0];
  for (const { layer } of ticks) edges.push(edges.at(-1) + 1 / turns.get(layer).length);
  return edges.map((edge) => edge / edges.at(-1));
}

// The runs of ticks in which one node works, or several take turns.
function stretchesOf(ticks) {
  const lastTick = new Map(ticks.map(({ layer }, k) => [layer, k]));
  const stretches = [];
  ticks.forEach(({ layer }, k) => {
    if (!layer) return;
    if (!(stretches.at(-1)?.last >= k)) stretches.push({ first: k, last: k, layers: new Set() });
    const stretch = stretches.at(-1);
    stretch.last = Math.max(stretch.last, lastTick.get(layer));
    stretch.layers.add(layer);
  });
  return stretches;
}

// Spans that follow each other without a break make one shape.
function shapesOf(spans) {
  const shapes = [];
  for (const span of spans) {
    if (shapes.at(-1)?.at(-1).last + 1 !== span.first) shapes.push([]);
    shapes.at(-1).push(span);
  }
  return shapes;
}

const longestOp = 14;

// Without its family, as the `tfl.` of tfl.Conv2D.
function shortOp(op) {
  const name = printable(op.split(".").at(-1));
  return name.length <= longestOp ? name : name.slice(0, longestOp - 1) + "…";
}

class MemoryChart {
  static leftMargin = 64;
  static topMargin = 24;
  static bottomMargin = 88;
  static letterWidth = 6.4;

  constructor(memory) {
    this.memory = memory;
    this.edges = tickEdges(memory.ticks);
    this.content = html("div", { class: "chart" });
    const kinds = new Set(memory.allocations.map((allocation) => allocation.kind));
    this.viewport = new Viewport({
      title: [memoryHeading(memory),
        [...kinds].map((kind) => html("span", { class: "key" }, swatch(kindColour(kind)), kind))],
      content: this.content,
      least: 1,
      most: 64,
      draw: (zoom) => this.draw(zoom),
    });
    chooseWithKeys(this.viewport.window, () => memory.allocations);
    new ResizeObserver(() => this.draw(this.viewport.zoom)).observe(this.viewport.element);
  }

  x(tick) {
    return this.edges[tick] * this.width;
  }

  y(offset) {
    return MemoryChart.topMargin + (1 - offset / this.memory.bytes) * this.height;
  }

  draw(zoom) {
    const { leftMargin, topMargin, bottomMargin } = MemoryChart;
    const { offsetWidth, offsetHeight } = this.viewport.window;
    if (offsetWidth === 0) return;
    this.width = (offsetWidth - leftMargin - 16) * zoom;
    this.height = (offsetHeight - topMargin - bottomMargin - 2) * zoom;
    const [width, height] = [this.width, this.y(0)];
    this.shapes = new Map(this.memory.allocations.map((each) => [each, this.shape(each)]));
    this.turns = svg("path", { class: "turns" });
    setChildren(this.content,
      svg("svg", { class: "offsets", width: leftMargin, height }, this.offsetLabels()),
      svg("svg", { width, height },
        svg("rect", { class: "free", y: topMargin, width, height: this.height }),
        [...this.shapes.values()], this.turns, this.peak()),
      svg("svg", { class: "steps", width, height: bottomMargin },
        stretchesOf(this.memory.ticks).map((stretch) => this.stretchLabel(stretch))));
    this.mark();
  }

  offsetLabels() {
    const step = 2 ** Math.max(Math.ceil(Math.log2((this.memory.bytes * 36) / this.height)), 0);
    const label = (y, text) => svg("text", { x: MemoryChart.leftMargin - 6, y }, text);
    const labels = [label(12, "offset")];
    for (let offset = 0; offset <= this.memory.bytes; offset += step) {
      const text = step < 1024 ? grouped(offset) : `${grouped(offset / 1024)} KiB`;
      labels.push(label(this.y(offset) + 4, text));
    }
    return labels;
  }

  shape(allocation) {
    const shapes = shapesOf(allocation.spans);
    const outline = (spans) => {
      const edge = (side) => spans.flatMap((span) =>
        [span.first, span.last + 1].map((tick) => [this.x(tick), this.y(span[side])]));
      return `M${[...edge("end"), ...edge("begin").reverse()].join(" ")}z`;
    };
    const { name, kind, bytes } = allocation;
    return svg("g",
      { class: `allocation ${kindColour(kind)}`, onclick: () => choice.set(allocation) },
      svg("title", {}, `${shortName(name, 80)}\n${kind}, ${counted(bytes, "byte")}`),
      svg("path", { d: shapes.map(outline).join("") }),
      shapes.length > 0 && this.nameLabel(name, shapes[0]));
  }

  // In the middle of the shape, if there is room.
  nameLabel(name, spans) {
    const [left, right] = [this.x(spans[0].first), this.x(spans.at(-1).last + 1)];
    const x = (left + right) / 2;
    const { begin, end } = spans.find((span) => this.x(span.last + 1) >= x);
    const [across, up] = [right - left, this.y(begin) - this.y(end)];
    const isUpright = across < 90 && up > across;
    const letters = Math.floor(((isUpright ? up : across) - 6) / MemoryChart.letterWidth);
    if (letters < Math.min(name.length, 6) || Math.min(across, up) < 11) return null;
    const transform = `translate(${x} ${this.y((begin + end) / 2)}) rotate(${isUpright ? -90 : 0})`;
    return svg("text", { transform }, shortName(name, Math.min(letters, 36)));
  }

  peak() {
    const { ticks } = this.memory;
    const most = greatest(ticks.map((tick) => tick.live));
    const atWork = ticks.findIndex((tick) => tick.live === most && tick.layer);
    const tick = atWork >= 0 ? atWork : ticks.findIndex((each) => each.live === most);
    const x = (this.x(tick) + this.x(tick + 1)) / 2;
    const isLeft = x < this.width / 2;
    return svg("g", { class: "peak" },
      svg("path", { d: `M${x},4 V${this.y(0)}` }),
      svg("text", { x: x + (isLeft ? 6 : -6), y: 15, "text-anchor": isLeft ? "start" : "end" },
        `peak: ${counted(most, "byte")} alive`));
  }

  stretchLabel({ first, last, layers: members }) {
    const [left, right] = [this.x(first), this.x(last + 1)];
    const [layer] = members;
    const text = members.size > 1 ? `${members.size} take turns` : shortOp(layer.op);
    const isLevel = right - left > longestOp * MemoryChart.letterWidth;
    const [y, angle, anchor] = isLevel ? [24, 0, "middle"] : [18, -45, "end"];
    const transform = `translate(${(left + right) / 2} ${y}) rotate(${angle})`;
    const names = [...members].map((each) => `${printable(each.op)} ${shortName(each.name, 60)}`);
    return svg("g", { class: `stretch ${layer.colour}`, onclick: () => choice.step([...members]) },
      svg("title", {}, names.join("\n")),
      svg("rect", { x: left, y: 2, width: right - left, height: 9 }),
      right - left >= 14 && svg("text", { transform, "text-anchor": anchor }, text));
  }

  // Outlines the chosen allocation, or shades the turns of the chosen node.
  mark() {
    const chosen = new Set(choice.layers);
    const [top, bottom] = [MemoryChart.topMargin, this.y(0)];
    const column = ({ layer }, k) =>
      chosen.has(layer) ? `M${this.x(k)},${top} V${bottom} H${this.x(k + 1)} V${top}z` : "";
    this.turns.setAttribute("d", this.memory.ticks.map(column).join(""));
    moveClass(this.content, "chosen", [this.shapes.get(choice.item)]);
  }

  follow(item) {
    this.mark();
    if (this.shapes.has(item)) this.viewport.reveal(this.shapes.get(item));
  }
}

function memoryHeading(memory) {
  return html("h2", {}, memory.name, html("small", {}, counted(memory.bytes, "byte")));
}

function allocationTable(memory) {
  const plain = (heading, value) => ({ heading, value, isPlain: true });
  return new Table(memory.name, memory.allocations, [
    { heading: "Name", value: (each) => shortName(each.name, 56) },
    {
      heading: "Kind",
      value: (each) => each.kind,
      show: (each) => [swatch(kindColour(each.kind)), each.kind],
    },
    { heading: "Bytes", value: (each) => each.bytes },
    ...(memory.ticks.length === 0
      ? [{ heading: "Remark", value: (each) => each.remark }]
      : [
        plain("Lowest offset", lowestOffset),
        plain("First step", (each) => each.spans[0].first),
        plain("Last step", (each) => each.spans.at(-1).last),
      ]),
  ]);
}

function memoryView(section) {
  if (facts.memories.length === 0) {
    setChildren(section, remark(facts.error
      ? "There is no memory plan, since the model does not compile."
      : "This target's back end gives no memory plan."));
  }
  const followers = facts.memories.map((memory) => {
    const chart = memory.ticks.length > 0 ? new MemoryChart(memory) : null;
    const table = allocationTable(memory);
    const note = "All nodes work at once, so each of these has memory of its own.";
    section.append(html("div", { class: "memory" },
      chart?.viewport.element ?? html("div", { class: "bar" }, memoryHeading(memory), note),
      table.element));
    chart?.draw(1);
    return (item) => {
      const ids = new Set(choice.layers.map((layer) => layer.id));
      chart?.follow(item);
      table.mark(memory.allocations.filter((each) => each === item || ids.has(each.node)));
    };
  });
  return (item) => followers.forEach((follow) => follow(item));
}
