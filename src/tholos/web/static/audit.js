// Keep the list of trials up to date while an audit is under way.

import "./reload.js";
import { fetchPage } from "./morph.js";

const REFRESH_MS = 1500;

async function watch() {
  const fresh = await fetchPage();
  const trials = fresh?.querySelector("#going .trials");
  if (fresh && !trials) return location.reload();
  const shown = document.querySelector("#going .trials");
  if (trials && !trials.isEqualNode(shown)) shown.replaceWith(trials);
  setTimeout(watch, REFRESH_MS);
}

if (document.querySelector("#going")) setTimeout(watch, REFRESH_MS);
