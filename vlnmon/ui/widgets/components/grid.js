// A button for each episode. Streamlit calls this again whenever the data changes; only what differs is touched.

const MARKS = { pass: "✓", fail: "✗", error: "!", running: "▸", "not scored": "?", pending: "", unfinished: "…", untested: "" };

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function mount(parent) {
  const legend = element("div", { className: "legend" });
  const cells = element("div", { className: "cells", role: "group", ariaLabel: "Episodes" });
  parent.append(legend, cells);
  return { legend, cells, indices: null, selected: null };
}

function drawLegend(legend, badges) {
  const keys = Object.keys(MARKS).filter((badge) => badges[badge]).map((badge) => {
    const key = element("span", { textContent: `${MARKS[badge]} ${badges[badge].length} ${badge}` });
    key.dataset.badge = badge;
    return key;
  });
  legend.replaceChildren(element("b", { textContent: "Episodes" }), ...keys);
}

function reveal(cells, cell) {
  const top = cell.offsetTop - cells.scrollTop;
  if (top < 0 || top + cell.offsetHeight > cells.clientHeight) cells.scrollTop = cell.offsetTop - cells.clientHeight / 2;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const grid = (parentElement.grid ??= mount(parentElement));
  const episodes = Object.entries(data.badges)
    .flatMap(([badge, indices]) => indices.map((index) => [index, badge]))
    .sort((a, b) => a[0] - b[0]);

  const indices = episodes.map(([index]) => index).join();
  if (indices !== grid.indices) {
    grid.cells.replaceChildren(...episodes.map(([index]) => element("button", { value: index, textContent: index })));
    grid.cells.style.setProperty("--digits", String(episodes.at(-1)?.[0] ?? 0).length);
    Object.assign(grid, { indices, selected: null });
  }
  episodes.forEach(([index, badge], position) => {
    const cell = grid.cells.children[position];
    if (cell.dataset.badge !== badge) {
      Object.assign(cell.dataset, { badge, mark: MARKS[badge] ?? "" });
      cell.title = cell.ariaLabel = `Episode ${index}: ${badge}`;
    }
    cell.ariaCurrent = index === data.selected ? "true" : null;
  });
  drawLegend(grid.legend, data.badges);

  const current = grid.cells.querySelector("[aria-current]");
  if (current && grid.selected !== data.selected) requestAnimationFrame(() => reveal(grid.cells, current));
  grid.selected = data.selected;
  grid.cells.onclick = ({ target }) => target.matches("button") && setTriggerValue("pick", Number(target.value));
}
