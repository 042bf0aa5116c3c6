// The page can be read in full without this script, which only makes it more comfortable.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const overflows = (element) => element.scrollWidth > element.clientWidth;

// The contents

function markCurrentSection(contents) {
  const links = all("a", contents);
  const headings = links.map((link) => document.getElementById(link.getAttribute("href").slice(1)));
  const mark = () => {
    const atEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
    const line = atEnd ? innerHeight : 120;
    const reached = headings.findLastIndex((heading) => heading.getBoundingClientRect().top < line);
    links.forEach((link, index) => (link.ariaCurrent = index === Math.max(reached, 0) ? "location" : null));
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

// With no room beside the text, the contents fold into a bar that stays at the top of the screen.
function foldWhenNarrow(contents) {
  const details = contents.querySelector("details");
  const narrow = matchMedia("screen and (width < 68rem)");
  const fold = () => {
    details.open = !narrow.matches;
  };
  contents.classList.add("foldable");
  narrow.addEventListener("change", fold);
  addEventListener("beforeprint", () => (details.open = true));
  addEventListener("afterprint", fold);
  for (const type of ["click", "focusin"]) {
    addEventListener(type, ({ target }) => {
      const leaves = !contents.contains(target) || (type === "click" && target.closest("a"));
      if (leaves && narrow.matches) fold();
    });
  }
  contents.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    fold();
    details.querySelector("summary").focus();
  });
  fold();
}

// Listings

const LANGUAGE_KEY = "reportgen-language";

// A browser may refuse storage, as in a sandboxed frame. The choice then lasts until the page is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// A listing that lacks this language shows its first.
function showLanguage(language) {
  for (const group of all(".listings")) {
    const panels = all(".listing", group);
    const shown = panels.find((panel) => panel.dataset.language === language) ?? panels[0];
    all("[role=tab]", group).forEach((tab, index) => {
      const selected = panels[index] === shown;
      panels[index].hidden = !selected;
      tab.ariaSelected = selected;
      tab.tabIndex = selected ? 0 : -1;
    });
  }
}

function chooseTab(tab) {
  // Every listing changes height, so hold this one still.
  const before = tab.getBoundingClientRect().top;
  showLanguage(tab.textContent);
  letKeysScroll();
  scrollBy(0, tab.getBoundingClientRect().top - before);
  tab.focus();
  withStorage((storage) => storage.setItem(LANGUAGE_KEY, tab.textContent));
}

function languageTabs(group, number) {
  const tabs = make("div", { role: "tablist", ariaLabel: "Langage" });
  for (const panel of all(".listing", group)) {
    const { language } = panel.dataset;
    Object.assign(panel, { id: `code-${number}-${language}`, role: "tabpanel", ariaLabel: language });
    const tab = make("button", { role: "tab", textContent: language });
    tab.setAttribute("aria-controls", panel.id);
    tab.addEventListener("click", () => chooseTab(tab));
    tabs.append(tab);
  }
  tabs.addEventListener("keydown", (event) => {
    const next = {
      ArrowLeft: event.target.previousSibling ?? tabs.lastChild,
      ArrowRight: event.target.nextSibling ?? tabs.firstChild,
    }[event.key];
    if (!next || event.altKey || event.metaKey) return; // with those, an arrow goes back in history
    event.preventDefault();
    chooseTab(next);
  });
  return tabs;
}

function copyButton(group) {
  const button = make("button", { className: "copy", textContent: "Copier", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    const code = group.querySelector(".listing:not([hidden]) code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copié";
    } catch {
      getSelection().selectAllChildren(code); // plain HTTP has no clipboard
      button.textContent = "Sélectionné";
    }
    setTimeout(() => (button.textContent = "Copier"), 1500);
  });
  return button;
}

function addToolbar(group, number) {
  const toolbar = make("div", { className: "toolbar" });
  toolbar.append(languageTabs(group, number), copyButton(group));
  group.prepend(toolbar);
}

// The slider

// `frame` is the plotting area of the ROC curve. The function that is returned moves a ring to a point of it.
function addRing(frame) {
  const ring = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  ring.setAttribute("class", "cursor");
  ring.setAttribute("r", 6);
  frame.ownerSVGElement.append(ring);
  return ([across, up]) => {
    const box = frame.getBBox();
    ring.setAttribute("cx", box.x + across * box.width);
    ring.setAttribute("cy", box.y + (1 - up) * box.height);
  };
}

// Each score has its own steps, and keeps its place while the reader looks at another.
function startSlider(slider) {
  const scores = JSON.parse(slider.querySelector("script").textContent);
  const input = slider.querySelector("input");
  const menu = slider.querySelector("select");
  const frame = slider.closest("figure")?.querySelector("[id$=frame]");
  const moveRing = frame && addRing(frame);
  const chosen = () => scores[menu?.selectedIndex ?? 0];
  const show = () => {
    const { texts, ring, step } = chosen();
    Object.assign(input, { max: ring.length - 1, value: step, ariaValueText: texts.threshold[step] });
    for (const cell of all("[data-shows]", slider)) cell.textContent = texts[cell.dataset.shows][step];
    moveRing?.(ring[step]);
    if (!menu) return;
    const [option] = menu.selectedOptions;
    slider.querySelector(".chosen").textContent = option.text;
    (slider.closest("figure") ?? slider).style.setProperty("--ring", option.dataset.colour);
  };
  input.addEventListener("input", () => {
    chosen().step = input.valueAsNumber;
    show();
  });
  menu?.addEventListener("change", show);
  show();
  slider.querySelector(".ring-legend").hidden = !frame;
  slider.hidden = false;
}

// Fitting the screen

const MOST_CARDS = 4; // a longer table is folded to its first two, as screen.css says

function readWords(node) {
  return node.alt ?? node.nodeValue ?? [...node.childNodes].map(readWords).join("");
}

// In a card, each value is preceded by the heading of its column.
function labelCells(table) {
  const headings = [...table.tHead.rows[0].cells].map(readWords);
  for (const cell of all("tbody :is(th, td)", table)) cell.dataset.heading = headings[cell.cellIndex] ?? "";
}

// Let a name_such_as_this wrap between its words.
function breakAtUnderscores() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("pre, svg, script, style, textarea, nav")) continue;
    const underscore = text.data.search(/(?<=[^_]{3})_[^_]{2}/);
    if (underscore >= 0) text.splitText(underscore + 1).before(make("wbr"));
  }
}

// A table that is too wide first wraps its cells, then gives each row a card, so that no number is ever out of sight.
function fitTable(table) {
  const tooWide = () => table.offsetWidth > table.parentElement.clientWidth + 1;
  table.classList.remove("wrapped", "cards", "squeezed");
  table.classList.toggle("wrapped", tooWide());
  table.classList.toggle(canBeCards(table) ? "cards" : "squeezed", tooWide());
  const listsScores = table.querySelector("tbody th .swatch"); // Folding would hide some of the contenders.
  const isLong = table.matches(".cards") && table.tBodies[0].rows.length > MOST_CARDS && !listsScores;
  table.classList.toggle("foldable-cards", isLong);
  if (isLong && !table.nextElementSibling?.matches(".unfold")) addFoldButton(table);
}

// A card names each value by the heading above it, so cells must not be merged. Other tables are squeezed.
function canBeCards(table) {
  return table.tBodies.length === 1 && table.tHead?.rows.length === 1 && !table.querySelector("[colspan], [rowspan]");
}

// Cards are tall, so a long table shows only its first ones until the reader asks for the others.
function addFoldButton(table) {
  const button = make("button", { className: "unfold" });
  const fold = (folded) => {
    table.classList.toggle("folded", folded);
    button.ariaExpanded = !folded;
    button.textContent = folded ? `Afficher les ${table.tBodies[0].rows.length} lignes` : "Replier le tableau";
  };
  button.addEventListener("click", () => {
    fold(!table.matches(".folded"));
    if (table.matches(".folded")) button.scrollIntoView({ block: "nearest" });
  });
  fold(true);
  table.after(button);
}

// The Tab key should stop on a box only if it has something to scroll.
function letKeysScroll() {
  for (const box of all(".scroll, figure, pre")) {
    if (overflows(box)) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

function fitToWidth(tables) {
  tables.forEach(fitTable);
  letKeysScroll();
}

function keepFitted(tables) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) fitToWidth(tables); // a phone's height changes as it scrolls
    width = innerWidth;
  });
  document.addEventListener("toggle", () => fitToWidth(tables), { capture: true });
  document.fonts.ready.then(() => fitToWidth(tables));
  tables.filter(canBeCards).forEach(labelCells);
  fitToWidth(tables);
}

// In a notebook's frame, "#section" would be read against the notebook's address, and load it in the frame.
if (location.protocol === "about:") document.head.append(make("base", { href: "about:srcdoc" }));

// Between two files on the disk, a browser would show a script and not download it.
if (location.protocol === "file:") for (const link of all("a[data-copy]")) link.href = link.dataset.copy;

all(".listings").forEach(addToolbar);
showLanguage(withStorage((storage) => storage.getItem(LANGUAGE_KEY)));
all(".slider").forEach(startSlider);
all("nav.contents").forEach(foldWhenNarrow);
breakAtUnderscores();
keepFitted(all("main table:not(.slider table)"));
all("nav.contents").forEach(markCurrentSection);
