// Keep a sweep's page up to date. Its runs may be anyone's, so the page is asked for again.

import "./still.js";
import { morph } from "./morph.js";

const EVERY_MS = 3000;
const view = document.querySelector("#sweep");

async function refresh() {
  // A server that is away is asked again next time.
  const response = !document.hidden && (await fetch(location.href).catch(() => null));
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    morph(view, page.querySelector("#sweep").innerHTML);
  }
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS);
