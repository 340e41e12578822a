"use strict";

// The run's texts reach the page only as text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function link(href, text) {
  return href ? element("a", { href }, text) : text;
}

function table(className, titles, rows) {
  const head = element("tr", {}, ...titles.map((title) => element("th", {}, title)));
  const body = element("tbody", {});
  for (const row of rows) body.append(row);
  return element("table", { className: "list " + className }, element("thead", {}, head), body);
}

function row(className, values) {
  return element("tr", { className }, ...values.map((value) => element("td", {}, value)));
}

function code(text) {
  return element("span", { className: "literal" }, text);
}

function factList(facts) {
  return element("dl", {}, ...facts.flatMap((fact) => [
    element("dt", {}, fact.label),
    element("dd", { className: fact.kind ?? "" }, link(fact.link, fact.text)),
  ]));
}

function attemptTable(attempts) {
  return table("attempts", ["#", "step", "outcome", "evidence", "time", ""], attempts.map((a, i) =>
    row("", [String(i + 1), a.step, a.outcome, code(a.evidence), a.time, a.link && link(a.link, "log")])));
}

function sections(cell, kernels) {
  const parts = [element("p", { className: "faint" }, cell.subtitle), factList(cell.facts)];
  const add = (title, content) => parts.push(element("h3", {}, title), content);
  if (cell.attempts) add("Attempts", attemptTable(cell.attempts));
  if (cell.excerpt) add("Log excerpt", element("pre", { tabIndex: 0 }, cell.excerpt));
  if (kernels) {
    const shown = kernels.tBodies[0].rows.length;
    add(shown < cell.kernelCount ? `Kernels (${shown} of ${cell.kernelCount})` : "Kernels", kernels);
  }
  return parts;
}

const grid = document.getElementById("grid");
const dialog = document.getElementById("cell");
const details = document.getElementById("details").textContent.split("\n");

function show(button) {
  const cell = JSON.parse(details[button.value]);
  const status = element("span", { className: button.className }, button.textContent);
  document.getElementById("cell-title").replaceChildren(status, " · ", cell.id);
  document.getElementById("cell-body").replaceChildren(...sections(cell, cellKernelTable(Number(button.value))));
  dialog.showModal();
  dialog.scrollTop = 0;
}

// The grid is one stop for the Tab key, however many cells it has.
function makeTabStop(button) {
  grid.querySelector("button[tabindex='0']")?.setAttribute("tabindex", "-1");
  button?.setAttribute("tabindex", "0");
}

function resetTabStop() {
  makeTabStop([...grid.querySelectorAll("button")].find((button) => button.checkVisibility()));
}

// neighbour steps over hidden lines, and over places where the plan has no cell.
function neighbour(button, key) {
  const place = button.parentElement;
  const across = [...place.parentElement.querySelectorAll("button")];
  const down = [...grid.tBodies[0].rows]
    .map((line) => line.cells[place.cellIndex].firstElementChild)
    .filter((other) => other?.checkVisibility());
  const beside = (buttons, step) => buttons[buttons.indexOf(button) + step] ?? button;
  return {
    ArrowLeft: beside(across, -1), ArrowRight: beside(across, 1), Home: across[0], End: across.at(-1),
    ArrowUp: beside(down, -1), ArrowDown: beside(down, 1), PageUp: down[0], PageDown: down.at(-1),
  }[key];
}

if (grid) {
  resetTabStop();
  document.getElementById("filter")?.addEventListener("change", resetTabStop);
  grid.addEventListener("focusin", (event) => makeTabStop(event.target));
  grid.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button) show(button);
  });
  grid.addEventListener("keydown", (event) => {
    const next = event.altKey || event.metaKey ? null : neighbour(event.target, event.key);
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
}
