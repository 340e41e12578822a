
// The table of kernels has a line for each kernel of each cell. It sorts and filters plain objects and
// draws only the first lines, so it stays quick with a hundred thousand.
const linesPerPage = 100;
const figureTitles = ["wave", "VGPRs", "SGPRs", "AGPRs", "VGPR spills", "SGPR spills", "LDS bytes", "scratch bytes", "occupancy"];

const kernelData = document.getElementById("kernel-data").textContent.trimEnd().split("\n").map((line) => JSON.parse(line));
const kernelNames = kernelData.pop();
const kernelsByCell = new Map(kernelData.map((cell) => [cell.index, cell]));

// A line is one kernel of a cell. Its figures start after the position `at` in the cell's list of numbers.
function linesOf(cell) {
  const lines = [];
  for (let at = 0; at < cell.figures.length; at += 1 + figureTitles.length) {
    lines.push({ cell, at, name: cell.figures[at], change: cell.changes[cell.figures[at]] });
  }
  return lines;
}

function figureReader(title) {
  const offset = 1 + figureTitles.indexOf(title);
  return (line) => line.cell.figures[line.at + offset];
}

const [vgprs, vgprSpills, sgprSpills, scratch] = ["VGPRs", "VGPR spills", "SGPR spills", "scratch bytes"].map(figureReader);
const spills = (line) => vgprSpills(line) + sgprSpills(line);
const changeRank = (line) => line.change?.rank ?? -0.5;

function costliestFirst(a, b) {
  return Math.max(0, changeRank(b)) - Math.max(0, changeRank(a)) || scratch(b) - scratch(a) || spills(b) - spills(a) || vgprs(b) - vgprs(a);
}

// ranks numbers texts in their natural order, in which 6.10 follows 6.2.
function ranks(texts) {
  const sorted = [...new Set(texts)].sort(new Intl.Collator("en", { numeric: true }).compare);
  return new Map(sorted.map((text, i) => [text, i]));
}

// A column has a title, the content of a line, and a function that makes the number to sort lines by.
function textColumn(title, allTexts, text) {
  const sortKey = () => {
    const rank = ranks(allTexts);
    return (line) => rank.get(text(line));
  };
  return { title, content: text, sortKey, className: "text" };
}

function cellColumn(title, field) {
  return textColumn(title, kernelData.map((cell) => cell[field]), (line) => line.cell[field]);
}

const nameColumn = { ...textColumn("kernel", kernelNames, (line) => kernelNames[line.name]), className: "text literal" };

const figureColumns = figureTitles.map((title) => {
  const value = figureReader(title);
  const isOccupancy = title === "occupancy";
  return { title, content: (line) => isOccupancy && !value(line) ? "?" : String(value(line)), sortKey: () => value, descending: !isOccupancy };
});

const changeColumn = {
  title: "against the baseline", content: (line) => line.change?.text ?? "", sortKey: () => changeRank, descending: true, className: "text",
};

function toneOf(line) {
  if (changeRank(line) > 0) return "bad";
  if (changeRank(line) === -1) return "good";
  return spills(line) > 0 ? "warning" : "";
}

function kernelRow(line, columns) {
  const values = columns.map((column) => element("td", { className: column.className ?? "" }, column.content(line)));
  return element("tr", { className: toneOf(line) }, ...values);
}

// cellKernelTable is the table in a cell's dialog: its costliest kernels. It is null if the cell has none.
function cellKernelTable(index) {
  const cell = kernelsByCell.get(index);
  if (!cell) return null;
  const columns = [nameColumn, ...figureColumns];
  const lines = linesOf(cell).sort(costliestFirst).slice(0, linesPerPage);
  return table("kernels", columns.map((column) => column.title), lines.map((line) => kernelRow(line, columns)));
}

function startKernelTable(section) {
  const [search, target, release, only, count, more] =
    ["search", "target", "release", "only", "count", "more"].map((name) => document.getElementById("kernel-" + name));
  const compared = kernelData.some((cell) => Object.keys(cell.changes).length > 0);
  const columns = [
    nameColumn, cellColumn("target", "target"), cellColumn("ROCm", "row"),
    ...kernelData.some((cell) => cell.axes) ? [cellColumn("axes", "axes")] : [],
    ...figureColumns, ...compared ? [changeColumn] : [],
  ];
  const subsets = { "": () => true, costly: (line) => spills(line) + scratch(line) > 0, changed: (line) => line.change };
  const all = kernelData.flatMap(linesOf).sort(costliestFirst);
  const body = section.querySelector("tbody");
  let matching = [];

  function showMore() {
    body.append(...matching.slice(body.rows.length, body.rows.length + linesPerPage).map((line) => kernelRow(line, columns)));
    count.textContent = `${body.rows.length} of ${matching.length} lines`;
    more.hidden = body.rows.length === matching.length;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    const named = kernelNames.map((name) => words.every((word) => name.toLowerCase().includes(word)));
    const [wantedTarget, wantedRelease, inSubset] = [target.value, release.value, subsets[only.value]];
    matching = all.filter((line) => named[line.name] && inSubset(line) &&
      (!wantedTarget || line.cell.target === wantedTarget) && (!wantedRelease || line.cell.row === wantedRelease));
    body.replaceChildren();
    showMore();
  }

  // The sort is stable, so the previous order breaks ties.
  function sortBy(column, heading) {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column.descending;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const key = column.sortKey();
    for (const line of all) line.key = descending ? -key(line) : key(line);
    all.sort((a, b) => a.key - b.key);
    filter();
  }

  section.querySelector("thead tr").append(...columns.map((column) => {
    const heading = element("th", { scope: "col", className: column.className ? "text" : "" });
    heading.append(element("button", { onclick: () => sortBy(column, heading) }, column.title));
    return heading;
  }));
  for (const [select, field] of [[target, "target"], [release, "row"]]) {
    for (const value of ranks(kernelData.map((cell) => cell[field])).keys()) select.add(new Option(value, value));
  }
  if (compared) only.add(new Option("that changed", "changed"));
  section.addEventListener("input", filter);
  more.addEventListener("click", showMore);
  filter();
  section.hidden = false;
}

if (kernelData.length > 0) startKernelTable(document.getElementById("kernels"));
