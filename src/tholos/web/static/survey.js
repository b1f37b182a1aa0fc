// Show which file is which round, and let the user change that.

const list = document.querySelector("#round-order");
const { files: chooser, one_round: oneRound } = list.closest("form").elements;

chooser.addEventListener("change", suggest);
oneRound.addEventListener("change", suggest);
addEventListener("pageshow", suggest); // The browser may have kept the files.

async function suggest() {
  const names = chosen();
  list.hidden = true;
  list.replaceChildren();
  if (names.length < 2 || oneRound.checked) return;
  const query = new URLSearchParams(names.map((name) => ["name", name]));
  const response = await fetch(`/surveys/order?${query}`);
  const order = await response.json();
  if (response.ok && !oneRound.checked && String(names) === String(chosen())) show(order);
}

function chosen() {
  return [...chooser.files].map((file) => file.name);
}

function show(order) {
  list.replaceChildren(...order.map((_, round) => row(order, round)));
  list.hidden = false;
}

function row(order, round) {
  const name = chosen()[order[round]];
  const entry = element("li", {});
  entry.append(
    element("b", { textContent: `Round ${round + 1}` }),
    element("span", { textContent: name, dir: "auto" }),
    element("input", { type: "hidden", name: "order", value: order[round] }),
  );
  if (round > 0) {
    const button = element("button", { type: "button", className: "small", textContent: "Move up", ariaLabel: `Move up ${name}` });
    button.addEventListener("click", () => {
      show(order.with(round - 1, order[round]).with(round, order[round - 1]));
      list.children[Math.max(round - 1, 1)].querySelector("button").focus();
    });
    entry.append(button);
  }
  return entry;
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
