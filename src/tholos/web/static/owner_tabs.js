// The owner's tabs of a study with people: show what a form changed, and copy links.
import "./forms.js";
import "./menus.js";

const DOUBLE_CLICK_MS = 700;
const COPIED_MS = 2000;

let notBefore = 0;
document.addEventListener("submit", ({ target }) => {
  // On a fresh page, the second click of a double click would be a new request.
  notBefore = target.hasAttribute("data-spends") ? Date.now() + DOUBLE_CLICK_MS : 0;
});

document.addEventListener("sent", ({ detail: outcome }) => {
  const query = outcome ? "" : location.search;
  history.replaceState(null, "", location.pathname + query + (outcome && `#${outcome}`));
  setTimeout(() => location.reload(), Math.max(0, notBefore - Date.now()));
});

// The notice of the last save stops being true once something is typed.
document.addEventListener("input", () => document.querySelector(".outcome:target")?.remove());

// Without TLS a browser has no clipboard for scripts. The person's page shows the link.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  const label = button.firstElementChild;
  button.hidden = false;
  label.ariaLive = "polite";
  button.addEventListener("click", async () => {
    const copying = navigator.clipboard.writeText(button.dataset.copy);
    label.textContent = await copying.then(() => "Copied", () => "Not copied");
    setTimeout(() => (label.textContent = "Copy link"), COPIED_MS);
  });
}
