// Decide on records by key, and show the next one without loading the page again.

// While a decision is on its way, another would be for a record that is not yet in view.
let sending = false;

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-decides")) return;
  event.preventDefault();
  if (sending) return;
  sending = true;
  try {
    await decide(form, event.submitter);
  } catch ({ message }) {
    document.querySelector("#refusal").textContent = message;
  } finally {
    sending = false;
  }
}, { capture: true });

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.name === "note") event.target.blur();
  const typing = event.target.matches("input, textarea, select");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || modified || event.repeat || document.querySelector(":popover-open")) return;
  const control = [...document.querySelectorAll("#desk [aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts === event.key.toUpperCase(),
  );
  if (!control) return;
  event.preventDefault();
  control.matches("button") ? control.click() : control.focus();
});

async function decide(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch(form.action, { method: "POST", body }).catch(() => {
    throw new Error("The server cannot be reached, so that decision may not be saved. Try again.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!next.querySelector("#desk")) return location.reload(); // The reloaded page says why.
  for (const id of ["desk", "stage"]) {
    if (next.getElementById(id)) document.getElementById(id).replaceWith(next.getElementById(id));
  }
  history.replaceState(null, "", response.url);
  document.querySelector("#refusal").textContent = "";
  document.querySelector("#record-title").focus({ preventScroll: true });
  const { top } = document.querySelector("#desk").getBoundingClientRect();
  if (top < 0) document.querySelector("#desk").scrollIntoView({ behavior: "instant" });
}
