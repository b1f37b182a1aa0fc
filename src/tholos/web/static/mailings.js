// While mail is on its way, keep its list up to date without touching what is being typed.
import { morph } from "./morph.js";

const LOOK_MS = 1500;
const mailings = document.querySelector("#mailings");

let submitted = false; // a redrawn form is a new request, which a double click must not make
document.addEventListener("submit", () => (submitted = true));

async function look() {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const list = fresh.querySelector("#mailings");
  if (list) morph(mailings, list.innerHTML);
  // Someone can be reminded once their own mail has gone, so that count grows too.
  const [reminder, now] = [document, fresh].map((page) => page.querySelector("#reminder"));
  if (reminder && now && !submitted) morph(reminder, now.innerHTML);
  if (!list || list.hasAttribute("data-pending")) setTimeout(look, LOOK_MS);
  else document.querySelector("#queued")?.remove();
}

if (mailings.hasAttribute("data-pending")) setTimeout(look, LOOK_MS);
