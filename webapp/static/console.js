import "./actions.js";
import "./forms.js";
import "./lists.js";
import { listen } from "./connection.js";

listen();

// On a phone these rows scroll sideways.
for (const link of document.querySelectorAll("nav [aria-current]")) link.parentElement.scrollLeft = link.offsetLeft - innerWidth / 2;

const openMenus = () => document.querySelectorAll("details.menu[open]");

addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) if (!menu.contains(target) || target.closest("a")) menu.open = false;
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  } else if (event.key === "/" && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    (document.querySelector("input[type=search]") ?? document.querySelector("#find input")).focus();
  }
});
