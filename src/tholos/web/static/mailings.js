// While mail is on its way, keep its list up to date without touching what is being typed.
import { fetchPage, morph } from "./morph.js";

const LOOK_MS = 1500;
const mailings = document.querySelector("#mailings");

// A redrawn form counts as a new request, so it must not change during a double click.
let submitted = false;
document.addEventListener("submit", () => (submitted = true));

async function look() {
  const fresh = await fetchPage();
  const list = fresh?.querySelector("#mailings");
  if (list) morph(mailings, list.innerHTML);
  // Someone can be reminded once their own mail has gone, so that count grows too.
  const [reminder, now] = [document, fresh].map((page) => page?.querySelector("#reminder"));
  if (reminder && now && !submitted) morph(reminder, now.innerHTML);
  if (!list || list.hasAttribute("data-pending")) setTimeout(look, LOOK_MS);
  else document.querySelector("#queued")?.remove();
}

if (mailings.hasAttribute("data-pending")) setTimeout(look, LOOK_MS);
