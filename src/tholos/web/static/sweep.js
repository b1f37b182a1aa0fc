// Keep a sweep's page up to date. Any process may advance its runs, so the page is fetched again.

import "./reload.js";
import { fetchPage, morph } from "./morph.js";

const EVERY_MS = 3000;
const view = document.querySelector("#sweep");

async function refresh() {
  const fresh = !document.hidden && (await fetchPage())?.querySelector("#sweep");
  if (fresh) morph(view, fresh.innerHTML);
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS);
