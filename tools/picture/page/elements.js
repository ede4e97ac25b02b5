// Making elements and text. A string only ever becomes a text node, never markup.

// Attributes named on... are listeners. Children may be nested lists, and empty ones are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function setChildren(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

// Takes the class from the elements in `container` that have it, and gives it to these.
function moveClass(container, name, elements) {
  for (const element of container.querySelectorAll("." + name)) element.classList.remove(name);
  for (const element of elements) element?.classList.add(name);
}

// Spells out the characters that would be unseen, or would turn the text around them.
function printable(name) {
  const unseen = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
  return name.replace(unseen, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

// Exporters put a long path before the part of a name that tells nodes apart, and join the names of
// fused nodes with semicolons.
function shortName(name, longest) {
  const letters = [...printable(name.split(";")[0] || name)];
  return letters.length <= longest ? letters.join("") : "…" + letters.slice(1 - longest).join("");
}

const grouped = new Intl.NumberFormat("en").format;

function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function greatest(numbers) {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

// The same, but cut at its start to the room that there is.
function nameLine(name) {
  return html("small", { class: "tail" }, html("bdi", { dir: "ltr" }, shortName(name, 80)));
}

function swatch(colour) {
  return html("span", { class: `swatch ${colour}` });
}

function remark(...text) {
  return html("p", { class: "remark" }, text);
}
