// The heading, the tabs and the search.

function showHeading() {
  const model = printable(facts.model);
  document.title = `${model} on ${facts.target}`;
  setChildren(document.querySelector("h1"), model, html("span", {}, " on "), facts.target);
  const totals = [
    ["ram_bytes", "bytes of RAM"],
    ["constant_bytes", "bytes of constants"],
    ["macs", "MACs"],
  ];
  setChildren(document.getElementById("totals"), facts.error
    ? html("div", { class: "callout blocked" }, html("dt", {}, "does not compile"))
    : totals.filter(([key]) => facts.totals[key]).map(([key, name]) =>
      html("div", {}, html("dt", {}, name), html("dd", {}, grouped(facts.totals[key])))));
}

// The legend. Each entry goes through its nodes.
function showPlacements() {
  const removed = modelNodes.filter((node) => node.colour === "removed");
  const sorted = colours.toReversed().flatMap((colour) =>
    layers.filter((each) => each.colour === colour));
  const places = groupBy([...sorted, ...removed], (node) => [node.place]);
  setChildren(document.getElementById("placements"), [...places].map(([place, nodes]) =>
    html("button", { title: "Go to the next of these", onclick: () => choice.step(nodes) },
      swatch(nodes[0].colour), `${place} `, html("b", {}, grouped(nodes.length)))));
}

// Each Enter goes to the next node that has the text in its name, its operator or its rules.
function onFindKey(event) {
  if (event.key !== "Enter") return;
  const text = event.target.value.toLowerCase();
  const found = [...layers, ...modelNodes].filter((node) =>
    [node.name, node.op, ...node.rules].some((word) => word.toLowerCase().includes(text)));
  event.target.setAttribute("aria-invalid", found.length === 0);
  choice.step(found);
}

// A view is built when it is first shown, and gives a function that follows the choice.
const views = new Map([
  ["#graph", { build: graphView }],
  ["#memory", { build: memoryView }],
  ["#layers", { build: layersView }],
]);

function currentView() {
  return views.get(location.hash) ?? views.get("#graph");
}

function showView() {
  for (const [hash, view] of views) {
    const section = document.querySelector(`${hash}-view`);
    section.hidden = view !== currentView();
    document.querySelector(`nav a[href="${hash}"]`).ariaCurrent = section.hidden ? null : "page";
    if (!section.hidden) view.follow ??= view.build(section);
  }
  currentView().follow(choice.item);
}

showHeading();
showPlacements();
showDetails(null);
showView();
choice.followers.push(showDetails, showView);
addEventListener("hashchange", showView);
addEventListener("keydown", (event) => event.key === "Escape" && choice.set(null));
document.getElementById("find").addEventListener("keydown", onFindKey);
