// The keys of the marking page. Each presses a control that the mouse could press too.

const form = document.querySelector("form.marking");
let isLeaving = false;

// Adds the comment as a line of its own, or takes it out again.
function useComment(button) {
  const box = form.elements.comment;
  const comment = button.dataset.comment;
  const lines = box.value.split("\n").filter((line) => line.trim());
  const others = lines.filter((line) => line.trim() !== comment);
  box.value = (others.length < lines.length ? others : [...lines, comment]).join("\n");
}

function onKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
  if (event.target.matches("textarea")) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      event.target.blur(); // so that the next key is a mark
    }
    return;
  }
  if (event.target.matches("input[type=number]")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  // A held or hasty key would mark an answer that nobody has seen, or this one twice.
  if (event.repeat || isLeaving) return;
  if (control.matches("textarea, input")) control.focus();
  else control.click();
}

if (form) {
  addEventListener("keydown", onKey);
  addEventListener("pageshow", () => (isLeaving = false));
  form.addEventListener("submit", () => (isLeaving = true));
  for (const button of form.querySelectorAll("[data-comment]")) {
    button.addEventListener("click", () => useComment(button));
  }
  addEventListener("beforeunload", (event) => {
    const box = form.elements.comment;
    if (!isLeaving && box.value !== box.defaultValue) event.preventDefault();
  });
}
