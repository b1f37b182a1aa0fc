// The pages that examine a run stand still, but for an audit that is under way.

import "./still.js";

const REFRESH_MS = 1500;

async function watch() {
  const fresh = await fetch(location.href).then(
    async (response) => new DOMParser().parseFromString(await response.text(), "text/html"),
    () => null, // the server may be restarting
  );
  const trials = fresh?.querySelector("#going .trials");
  if (fresh && !trials) return location.reload();
  const shown = document.querySelector("#going .trials");
  if (trials && !trials.isEqualNode(shown)) shown.replaceWith(trials);
  setTimeout(watch, REFRESH_MS);
}

if (document.querySelector("#going")) setTimeout(watch, REFRESH_MS);
