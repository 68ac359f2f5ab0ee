// A button for each episode. Streamlit calls this again whenever the data changes; only what differs is touched.

const PRESS_MS = 1500;
const MARKS = { pass: "✓", fail: "✗", error: "!", running: "▸", "not scored": "?", pending: "", unfinished: "…", untested: "" };

function mount(parent) {
  const legend = element("div", "legend");
  const cells = Object.assign(element("div", "cells"), { role: "group", ariaLabel: "Episodes" });
  parent.append(legend, cells);
  return { legend, cells, indices: null, selected: null };
}

function drawLegend(legend, badges) {
  const keys = Object.keys(MARKS).filter((badge) => badges[badge]).map((badge) => {
    const key = words("span", "", `${MARKS[badge]} ${badges[badge].length} ${badge}`);
    key.dataset.badge = badge;
    return key;
  });
  legend.replaceChildren(words("b", "", "Episodes"), ...keys);
}

function reveal(cells, cell) {
  const top = cell.offsetTop - cells.scrollTop;
  if (top < 0 || top + cell.offsetHeight > cells.clientHeight) cells.scrollTop = cell.offsetTop - cells.clientHeight / 2;
}

function draw(grid, data) {
  const episodes = Object.entries(data.badges)
    .flatMap(([badge, indices]) => indices.map((index) => [index, badge]))
    .sort((a, b) => a[0] - b[0]);

  const indices = episodes.map(([index]) => index).join();
  if (indices !== grid.indices) {
    grid.cells.replaceChildren(...episodes.map(([index]) => Object.assign(words("button", "", String(index)), { value: index })));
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
  const movedOtherwise = grid.selected !== data.selected && Date.now() - grid.askedAt > PRESS_MS;
  if (movedOtherwise || data.selected === grid.asked) grid.asked = undefined;
  grid.selected = data.selected;
}

// Of the episodes that the filter shows, as the log has heard that they stand now.
function renewed(data, { badges, followed }) {
  const shown = new Set(Object.values(data.badges).flat());
  const own = Object.entries(badges).map(([badge, indices]) => [badge, indices.filter((index) => shown.has(index))]);
  const selected = data.follows ? followed : data.selected;
  return { selected, badges: Object.fromEntries(own.filter(([, indices]) => indices.length)) };
}

// Quick presses go on from the last that was asked for, which the page may not show yet.
function neighbour(grid, by) {
  const indices = [...grid.cells.children].map((cell) => Number(cell.value));
  const from = grid.asked ?? grid.selected ?? -1;
  return by > 0 ? indices.find((index) => index > from) : indices.findLast((index) => index < from);
}

export default function ({ parentElement, data, setTriggerValue }) {
  const grid = (parentElement.grid ??= mount(parentElement));
  const pick = (index) => index !== undefined && setTriggerValue("pick", Object.assign(grid, { asked: index, askedAt: Date.now() }).asked);
  draw(grid, data);
  grid.cells.onclick = ({ target, detail }) => {
    if (detail) target.blur(); // after a click, Space is the player's
    if (target.matches("button")) pick(Number(target.value));
  };
  if (grid.filter !== undefined && grid.filter !== data.filter) document.querySelector("input[aria-label=Cause]:focus")?.blur();
  grid.filter = data.filter;
  grid.end?.();
  if (!data.of_run) return;
  const listening = onStanding(parentElement, (standing) => draw(grid, renewed(data, standing)));
  const endKeys = onKeys(({ key }) => {
    if (key !== "j" && key !== "k") return;
    grid.cells.querySelector(":focus")?.blur();
    pick(neighbour(grid, key === "j" ? 1 : -1));
  });
  grid.end = () => {
    endKeys();
    listening.abort();
  };
  return () => grid.end();
}
