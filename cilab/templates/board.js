// Loads the board again as its file is rewritten, and keeps the reader's filter, order and focus.

const RELOAD_MS = 10_000;
const OVERDUE_MS = 120_000;

const nextLook = document.getElementById("next-look");
const fields = [...document.querySelectorAll(".controls input, .controls select")];
const headings = [...document.querySelectorAll("thead th")];
let lastTouched = 0;

// Rows move between loads, so a link is known by its address and a control by its place.
function focusable() {
  const all = [...document.querySelectorAll("input, select, button, a")];
  return new Map(all.map((one, place) => [one.href ?? String(place), one]));
}

function rememberView() {
  const sorted = headings.findIndex((heading) => heading.hasAttribute("aria-sort"));
  const view = {
    values: fields.map((field) => field.value),
    sorted,
    isDescending: headings[sorted]?.getAttribute("aria-sort") === "descending",
    focused: [...focusable()].find(([, one]) => one === document.activeElement)?.[0],
    scrolled: scrollY,
  };
  history.replaceState(view, "");
}

function restoreView(view) {
  fields.forEach((field, index) => {
    field.value = view.values[index] ?? "";
    if (field.selectedIndex === -1) field.value = ""; // nobody is in that state any more
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  const sorter = headings[view.sorted]?.querySelector("button");
  sorter?.click();
  if (view.isDescending) sorter?.click();
  const focused = focusable().get(view.focused);
  focused?.focus({ preventScroll: true });
  if (focused?.type === "search") focused.setSelectionRange(focused.value.length, focused.value.length);
  scrollTo(0, view.scrolled);
}

function warnIfOverdue() {
  const overdue = Date.now() - Date.parse(nextLook.dateTime);
  const slack = OVERDUE_MS + 300 * document.querySelectorAll("tr[data-kind]").length; // a look takes time
  document.getElementById("stopped").hidden = overdue < slack;
}

function reloadUnlessInUse() {
  warnIfOverdue();
  if (document.getElementById("hold").checked || Date.now() - lastTouched < RELOAD_MS / 2) return;
  rememberView();
  location.reload();
}

if (history.state) restoreView(history.state);
if (nextLook) {
  warnIfOverdue();
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (lastTouched = Date.now()));
  setInterval(reloadUnlessInUse, RELOAD_MS);
}
