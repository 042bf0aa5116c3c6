// Comforts only: the page reads whole without this script.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function followReader() {
  const links = all("nav a");
  const headings = links.map((link) => document.getElementById(link.getAttribute("href").slice(1)));
  const mark = () => {
    const atEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
    const reached = headings.findLastIndex((heading) => heading.getBoundingClientRect().top < (atEnd ? innerHeight : 120));
    links.forEach((link, index) => (link.ariaCurrent = index === Math.max(reached, 0) ? "location" : null));
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
  const wide = matchMedia("(min-width: 68rem)");
  (wide.onchange = () => (document.querySelector("nav details").open = wide.matches))();
}

function showLanguage(language) {
  for (const panel of all(".listing")) panel.hidden = panel.dataset.language !== language;
  for (const tab of all("[role=tab]")) {
    tab.ariaSelected = tab.textContent === language;
    tab.tabIndex = tab.textContent === language ? 0 : -1;
  }
}

function addToolbar(group, number) {
  const tabs = make("div", { role: "tablist", ariaLabel: "Langage" });
  const choose = (tab) => {
    // Every listing changes height, so hold this one still.
    const before = group.getBoundingClientRect().top;
    showLanguage(tab.textContent);
    scrollBy(0, group.getBoundingClientRect().top - before);
    tab.focus();
  };
  for (const panel of all(".listing", group)) {
    const { language } = panel.dataset;
    const tab = make("button", { role: "tab", textContent: language, onclick: () => choose(tab) });
    tab.onkeydown = ({ key }) => /^Arrow(Left|Right)$/.test(key) && choose(tab.nextSibling ?? tabs.firstChild);
    Object.assign(panel, { id: `code-${number}-${language}`, role: "tabpanel", ariaLabel: language });
    tab.setAttribute("aria-controls", panel.id);
    panel.querySelector(".language").remove();
    tabs.append(tab);
  }
  const copy = make("button", { className: "copy", textContent: "Copier", ariaLive: "polite" });
  copy.onclick = async () => {
    const code = group.querySelector(".listing:not([hidden]) code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      copy.textContent = "Copié";
    } catch {
      getSelection().selectAllChildren(code); // plain HTTP has no clipboard
      copy.textContent = "Sélectionné";
    }
    setTimeout(() => (copy.textContent = "Copier"), 1500);
  };
  const toolbar = make("div", { className: "toolbar" });
  toolbar.append(tabs, copy);
  group.prepend(toolbar);
}

function startSlider(slider) {
  const steps = JSON.parse(slider.querySelector("script").textContent);
  const input = slider.querySelector("input");
  const frame = slider.closest("figure")?.querySelector("[id$=frame]");
  const cursor = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  cursor.setAttribute("class", "cursor");
  cursor.setAttribute("r", 6);
  frame?.ownerSVGElement.append(cursor);
  (input.oninput = () => {
    const [across, up, ...texts] = steps[Math.round(input.value / input.step)];
    all("[data-shows]", slider).forEach((cell, index) => (cell.textContent = texts[index]));
    input.ariaValueText = texts[0];
    if (!frame) return;
    const box = frame.getBBox();
    cursor.setAttribute("cx", box.x + across * box.width);
    cursor.setAttribute("cy", box.y + (1 - up) * box.height);
  })();
  slider.hidden = false;
}

all(".listings").forEach(addToolbar);
showLanguage(document.querySelector(".listing")?.dataset.language);
all(".slider").forEach(startSlider);
followReader();
