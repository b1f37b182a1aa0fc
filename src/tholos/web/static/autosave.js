// Save a note as it is typed, and at once when its box or the page is left.

import { deliver, mainButton } from "./forms.js";

const QUIET_MS = 800;
const timers = new Map(); // Each form has a timer while something in it is unsaved.

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.hasAttribute("data-autosave")) return;
  forget(form);
  timers.set(form, setTimeout(save, QUIET_MS, form));
});
document.addEventListener("change", ({ target }) => save(target.form));
document.addEventListener("submit", ({ target }) => forget(target));
// A phone may close a hidden page without any further event.
document.addEventListener("visibilitychange", saveAll);
addEventListener("pagehide", saveAll);

// On a slow connection, people begin before this script arrives.
for (const box of document.querySelectorAll("[data-autosave] textarea")) {
  if (box.value !== box.defaultValue) timers.set(box.form, setTimeout(save, QUIET_MS, box.form));
}

function saveAll() {
  for (const form of timers.keys()) save(form, { leaving: true });
}

function save(form, options) {
  if (forget(form) && form.isConnected) deliver(form, mainButton(form), options);
}

function forget(form) {
  clearTimeout(timers.get(form));
  return timers.delete(form);
}
