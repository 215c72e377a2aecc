// Adds sorting and filtering to each <table data-sortable>. Without it, the table still reads well.
//
//   <th data-unsorted>    a column that does not sort
//   <td data-sort="0.5">  what the cell sorts by, in place of its text
//   <tr data-kind="late"> adds "late" to a menu that shows one kind of row
//   <tr class="more">     belongs to the row above, and moves and hides with it
"use strict";

const alphabet = new Intl.Collator("en", { numeric: true });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each entry is a row, followed by any rows that belong to it.
function entriesOf(table) {
  const entries = [];
  for (const row of table.tBodies[0].rows) {
    if (row.classList.contains("more")) entries.at(-1).push(row);
    else entries.push([row]);
  }
  return entries;
}

function valueIn(row, column) {
  let columnsPassed = 0;
  for (const cell of row.cells) {
    columnsPassed += cell.colSpan;
    if (columnsPassed > column) return (cell.dataset.sort ?? cell.textContent).trim();
  }
  return "";
}

// Blanks come first, then numbers by size, then words.
function compareValues(first, second) {
  if (!first || !second) return first.length - second.length;
  const [firstIsWord, secondIsWord] = [isNaN(first), isNaN(second)];
  if (firstIsWord && secondIsWord) return alphabet.compare(first, second);
  if (firstIsWord || secondIsWord) return firstIsWord - secondIsWord;
  return first - second;
}

function addSorting(table, entries) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    if ("unsorted" in heading.dataset) return;
    const button = element("button", { type: "button" }, ...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
      const valued = entries.map((rows) => ({ rows, value: valueIn(rows[0], column) }));
      valued.sort((first, second) => direction * compareValues(first.value, second.value));
      table.tBodies[0].replaceChildren(...valued.flatMap(({ rows }) => rows));
    });
  });
}

function kindMenu(entries) {
  const counts = new Map();
  for (const [row] of entries) {
    const kind = row.dataset.kind;
    if (kind) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const options = [...counts].map(([kind, count]) => new Option(`${kind} (${count})`, kind));
  return element("select", {}, new Option("all", ""), ...options);
}

function folded(text) {
  return text.toLowerCase().replace(/\s+/g, " ").trim();
}

function addFiltering(table, entries) {
  const texts = entries.map((rows) => folded(rows.map((row) => row.textContent).join(" ")));
  const search = element("input", { type: "search" });
  const menu = kindMenu(entries);
  const status = element("output", { className: "soft" });

  function filter() {
    const wanted = folded(search.value);
    let shown = 0;
    entries.forEach((rows, index) => {
      const isOfKind = !menu.value || rows[0].dataset.kind === menu.value;
      const isWanted = isOfKind && texts[index].includes(wanted);
      for (const row of rows) row.hidden = !isWanted;
      if (isWanted) shown += 1;
    });
    status.value = `Showing ${shown} of ${entries.length}`;
  }

  const controls = element("div", { className: "controls" }, element("label", {}, "Filter", search));
  if (menu.length > 2) controls.append(element("label", {}, "Show", menu));
  controls.append(status);
  controls.addEventListener("input", filter);
  (table.closest(".scroll") ?? table).before(controls);
}

for (const table of document.querySelectorAll("table[data-sortable]")) {
  const entries = entriesOf(table);
  if (entries.length > 1) {
    addSorting(table, entries);
    addFiltering(table, entries);
  }
}
