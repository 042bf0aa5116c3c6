// What a reader would see, measured in the page. Each function gives the faults that it finds.
const everything = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const inSight = (box) => box.left >= 0 && box.right <= document.documentElement.clientWidth + 0.5;

function* matchesInProse(pattern) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("pre, svg, script, .hash, .cards thead")) continue;
    for (const match of text.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(text, match.index);
      range.setEnd(text, match.index + match[0].length);
      const lines = new Set([...range.getClientRects()].filter((box) => box.width).map((box) => Math.round(box.top)));
      yield { words: match[0], whole: lines.size <= 1, box: range.getBoundingClientRect() };
    }
  }
}

window.faults = {
  cutIntervals: () =>
    [...matchesInProse(/\[−?\d[^\]]*;[^\]]+\]/g)]
      .filter((each) => !each.whole || !inSight(each.box))
      .map((each) => each.words),
  // A longer word cannot fit on any line.
  brokenWords: () =>
    [...matchesInProse(/[\p{L}\d,]+/gu)]
      .filter((each) => !each.whole && each.words.length < 30)
      .map((each) => each.words),
  cellsOutOfSight: () =>
    everything("tbody :is(th, td), .tile")
      .filter((cell) => !inSight(cell.getBoundingClientRect()) || cell.scrollWidth > cell.clientWidth + 1)
      .map((cell) => cell.textContent),
  tinyFigureText: () =>
    everything("svg text")
      .filter((text) => {
        const { a, b } = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 9.99;
      })
      .map((text) => text.textContent),
  figureTextOutOfSight: () =>
    everything("svg text").filter((text) => !inSight(text.getBoundingClientRect())).map((text) => text.textContent),
  sidewaysScroll: () => (document.documentElement.scrollWidth > innerWidth ? ["the page"] : []),
  brokenPictures: () => [...document.images].filter((image) => !image.naturalWidth).map((image) => image.alt),
  picturesOutOfSightOrStretched: () =>
    everything("main img, main svg")
      .filter((picture) => {
        const box = picture.getBoundingClientRect();
        const isPng = picture.src?.startsWith("data:image/png");
        const stretch = isPng ? box.width / box.height / (picture.naturalWidth / picture.naturalHeight) : 1;
        return !inSight(box) || Math.abs(stretch - 1) > 0.01;
      })
      .map((picture) => picture.alt ?? picture.ariaLabel),
  tinyFormulas: () =>
    everything(".math img, .formula img")
      .filter((picture) => picture.width / parseFloat(picture.style.width) < 10) // pixels to an em
      .map((picture) => picture.alt),
  formulasOutOfSight: () =>
    everything(".math").filter((each) => !inSight(each.getBoundingClientRect())).map((each) => each.textContent),
  // Nothing may come between a caption and the lowest of its panels.
  partedCaptions: () =>
    everything("figure:has(.panel) > figcaption")
      .filter((caption) => {
        const bottoms = [...caption.parentElement.querySelectorAll(".panel")].map((each) => each.getBoundingClientRect().bottom);
        return Math.abs(caption.getBoundingClientRect().top - Math.max(...bottoms)) > 100;
      })
      .map((caption) => caption.textContent),
  deadLinks: () =>
    [...document.querySelectorAll("a[href^='#']")]
      .map((link) => link.getAttribute("href").slice(1))
      .filter((id) => !document.getElementById(id)),
};

window.tabStops = () =>
  everything("a[href], button, input, select, summary, [tabindex]").filter((each) => each.tabIndex >= 0);
