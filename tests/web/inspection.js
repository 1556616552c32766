// Lists what a phone's screen gets wrong: text or targets too small, or something out of sight.
() => {
  const faults = [];
  const root = document.querySelector("dialog[open]") ?? document.body;
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && !element.closest(".unseen, title");
  const name = (element) => element.ariaLabel || element.textContent.slice(0, 40) || element.className;

  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");

  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const element = texts.currentNode.parentElement;
    if (!texts.currentNode.data.trim() || !isShown(element)) continue;
    const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (size < 11.95) faults.push(`${size.toFixed(1)} px text: ${name(element)}`);
  }

  for (const control of root.querySelectorAll("a, button, select, input, summary, .target")) {
    const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
    const zooms = control.closest(".pane:not(.zoomed), .board.shown");
    if (isShown(control) && !zooms && Math.min(width, height) < 43.95) {
      faults.push(`${width.toFixed()} by ${height.toFixed()} px target: ${name(control)}`);
    }
  }

  if (root !== document.body || !document.querySelector(".match")) return faults;
  if (document.documentElement.scrollHeight > innerHeight) faults.push("the table scrolls");
  for (const part of document.querySelectorAll(".bar, .bar > p, .note > p, .tray, .scene")) {
    const hidden = Math.max(part.scrollHeight - part.clientHeight, part.scrollWidth - part.clientWidth);
    const mayScroll = part.matches(".plain-moves, .plain-state, .zones, .shown > *, .scene:has(.secret + .secret)");
    if (hidden > 2 && !mayScroll) faults.push(`${hidden} px cut off: ${name(part)}`);
  }
  for (const target of document.querySelectorAll(".board:not(.shown) .target, .bar button")) {
    const { x, y, width, height } = target.getBoundingClientRect();
    const isOnTop = target.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    if (!isOnTop && !target.closest(".zoomed, .plain-moves, .zones")) faults.push(`covered: ${name(target)}`);
  }
  return faults;
};
