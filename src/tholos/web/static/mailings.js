// While mail is on its way, keep its list up to date without touching what is being typed.
import { morph } from "./morph.js";

const LOOK_MS = 1500;
const mailings = document.querySelector("#mailings");

async function look() {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const list = fresh.querySelector("#mailings");
  if (list) morph(mailings, list.innerHTML);
  if (!list || list.hasAttribute("data-pending")) return setTimeout(look, LOOK_MS);
  // Nobody could be reminded while their own mail was waiting.
  const reminder = document.querySelector("#reminder:not(:has(form))");
  reminder?.replaceWith(fresh.querySelector("#reminder") ?? "");
  document.querySelector("#queued")?.remove();
}

if (mailings.hasAttribute("data-pending")) setTimeout(look, LOOK_MS);
