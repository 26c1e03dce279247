"use strict";

function offerThemeSwitch(button) {
  const root = document.documentElement;
  const preferred = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  button.addEventListener("click", () => {
    root.dataset.theme = (root.dataset.theme ?? preferred()) === "dark" ? "light" : "dark";
  });
  button.hidden = false;
}

function offerFilters(form) {
  const { words, severity, rule, tool, clear, shown } = form.elements;
  const cards = [...document.querySelectorAll(".finding")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    tools: JSON.parse(element.dataset.tools),
  }));
  const count = (some) => some.reduce((sum, card) => sum + Number(card.element.dataset.count), 0);
  const matches = (card) =>
    ["", card.element.dataset.severity].includes(severity.value) &&
    ["", card.element.dataset.rule].includes(rule.value) &&
    ["", ...card.tools].includes(tool.value) &&
    words.value.toLowerCase().split(/\s+/).every((word) => card.text.includes(word));

  function apply() {
    for (const card of cards) card.element.hidden = !matches(card);
    shown.textContent = `${count(cards.filter((card) => !card.element.hidden))} of ${count(cards)} shown`;
  }

  function showOnly(toolName) {
    form.reset();
    tool.value = toolName;
    apply();
  }

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", () => showOnly(""));
  for (const link of document.querySelectorAll("a[data-tool]")) {
    link.addEventListener("click", () => showOnly(link.dataset.tool));
  }
  apply();
  form.hidden = false;
}

// The controls start hidden, because the page is complete without scripts.
offerThemeSwitch(document.getElementById("theme"));
const filters = document.getElementById("filters");
if (filters) offerFilters(filters);
