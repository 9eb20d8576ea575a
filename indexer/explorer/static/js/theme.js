// Light or dark: as the system has it, until the reader chooses.

import { byId } from "./dom.js";

const root = document.documentElement;

export function startTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = other === system ? "" : other;
    localStorage.setItem("theme", root.dataset.theme);
  });
}
