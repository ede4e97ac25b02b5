// A titled window on a drawing, which can be scrolled, dragged and zoomed.

class Viewport {
  // `draw` is called with each new zoom, and must resize `content`.
  constructor({ title, content, least, most, draw }) {
    Object.assign(this, { content, least, most, draw, zoom: 1 });
    this.window = html("div", { class: "window" }, content);
    const button = (sign, label, factor) => html("button",
      { "aria-label": label, title: label, onclick: () => this.zoomBy(factor) }, sign);
    this.element = html("div", { class: "viewport" },
      html("div", { class: "bar" }, title,
        button("−", "Zoom out", 0.8), button("+", "Zoom in", 1.25)),
      this.window);
    this.window.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.window.addEventListener("keydown", (event) => this.onKey(event));
    this.window.addEventListener("pointerdown", () => (this.dragged = 0));
    this.window.addEventListener("pointermove", (event) => this.onMove(event));
  }

  setZoom(zoom) {
    this.zoom = Math.min(Math.max(zoom, this.least), this.most);
    this.draw(this.zoom);
  }

  // What is at the point of the screen stays there.
  zoomBy(factor, point = this.pivot()) {
    const old = this.content.getBoundingClientRect();
    this.setZoom(this.zoom * factor);
    const now = this.content.getBoundingClientRect();
    this.window.scrollBy(
      now.x + ((point.x - old.x) / old.width) * now.width - point.x,
      now.y + ((point.y - old.y) / old.height) * now.height - point.y);
  }

  // The middle of the choice if that is in sight, or else of the window.
  pivot() {
    const { left, right, top, bottom } = this.window.getBoundingClientRect();
    const point = middleOf(this.content.querySelector(".chosen") ?? this.window);
    const isInSight = left < point.x && point.x < right && top < point.y && point.y < bottom;
    return isInSight ? point : middleOf(this.window);
  }

  // Scrolls the element to the middle, unless it is in sight.
  reveal(element) {
    const [inner, outer] = [element.getBoundingClientRect(), this.window.getBoundingClientRect()];
    const [from, to] = [middleOf(element), middleOf(this.window)];
    const margin = 16;
    this.window.scrollBy(
      inner.left < outer.left || inner.right > outer.right - margin ? from.x - to.x : 0,
      inner.top < outer.top || inner.bottom > outer.bottom - margin ? from.y - to.y : 0);
  }

  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-event.deltaY / 400), event);
  }

  onKey(event) {
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (factor && !event.ctrlKey && !event.metaKey) this.zoomBy(factor);
  }

  // Once the pointer is captured, letting go is no click on what is under it.
  onMove(event) {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    if (this.dragged > 4) this.window.setPointerCapture(event.pointerId);
    this.window.scrollBy(-event.movementX, -event.movementY);
  }
}

function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
