"use strict";

function offerThemeSwitch(button) {
  const root = document.documentElement;
  const preferred = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  button.addEventListener("click", () => {
    root.dataset.theme = (root.dataset.theme ?? preferred()) === "dark" ? "light" : "dark";
  });
  button.hidden = false;
}

function readCard(element) {
  const { severity, rule } = element.dataset;
  const findings = [...element.querySelectorAll("[data-tools]")].map((part) => ({
    part,
    severity,
    rule,
    tools: JSON.parse(part.dataset.tools),
    text: `${rule} ${part.textContent}`.toLowerCase(),
  }));
  return { element, findings };
}

// Returns how many findings match. The first of a folded card stays, because it explains the others.
function narrowCard({ element, findings }, matches) {
  const [first, ...folded] = findings;
  const matching = findings.filter(matches).length;
  element.hidden = matching === 0;
  for (const finding of folded) finding.part.hidden = !matches(finding);
  const list = element.querySelector("details");
  if (list) {
    list.open = matching < findings.length;
    list.hidden = matching === 1 && matches(first);
  }
  return matching;
}

function offerFilters(form) {
  const { words, severity, rule, tool, clear, shown } = form.elements;
  const cards = [...document.querySelectorAll(".finding")].map(readCard);
  const total = document.querySelectorAll("[data-tools]").length;
  const matches = (finding) =>
    ["", finding.severity].includes(severity.value) &&
    ["", finding.rule].includes(rule.value) &&
    ["", ...finding.tools].includes(tool.value) &&
    words.value.toLowerCase().split(/\s+/).every((word) => finding.text.includes(word));

  function apply() {
    const matched = cards.reduce((sum, card) => sum + narrowCard(card, matches), 0);
    shown.textContent = `${matched} of ${total} match`;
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
