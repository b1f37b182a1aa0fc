// Close a toolbar's menus, and clear a refusal, as the user moves on.
document.addEventListener("click", (event) => {
  if (!event.defaultPrevented) document.querySelector("#refusal").textContent = "";
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.querySelector("summary").contains(event.target)) menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
