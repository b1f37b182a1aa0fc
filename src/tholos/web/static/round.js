// The owner's round: deadlines in the browser's time zone, and counts that keep up.
import { fetchPage } from "./morph.js";

const state = document.querySelector("#fieldwork").dataset.state;

for (const input of document.querySelectorAll("[name=deadline]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  input.form.elements.zone.value = zone;
  input.labels[0].querySelector("small").textContent = `optional; ${zone} time`;
  if (!input.dataset.at) continue;
  const at = new Date(input.dataset.at);
  input.defaultValue = new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

// A round under review changes only by the owner's hand, and they may be typing.
if (!state.startsWith("plan")) setInterval(refresh, state.startsWith("running") ? 700 : 5000);

async function refresh() {
  if (document.hidden) return;
  const fresh = (await fetchPage())?.querySelector("#fieldwork");
  if (!fresh) return;
  if (fresh.dataset.state !== state) return location.reload();
  const [shown, counts] = [document, fresh].map((root) => root.querySelector("#response"));
  if (shown && !shown.isEqualNode(counts)) shown.replaceWith(counts);
}
