"""Opens rustdoc's pages and the reports in Chromium, in both themes, and checks what it draws.

Usage: check_pages.py CHROMIUM REPORTS RUSTDOC. Screenshots are left in REPORTS.
"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

chromium, reports, rustdoc = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])

FAULTS = """root => {
  const faults = [], all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const meet = (a, b, slack) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack + 2;
  if (all('script, img, iframe').length || document.title == 'run') faults.push('markup got through');
  if (/<\\/?(math|mi|svg|div|p)>|&(amp|lt);|NaN/.test(root.innerText)) faults.push('raw markup shows');
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  const script = all('msub').map(sub => [...sub.children].map(box))[0];
  if (!(script[1].bottom > script[0].bottom && script[1].left >= script[0].right - 3)) faults.push('MathML is not typeset');
  if (!all('svg[aria-label="Plate diagram"] ellipse').length) faults.push('there is no diagram');
  for (const svg of all('svg')) {
    const frame = box(svg), texts = all('text', svg), boxes = texts.map(box);
    if (getComputedStyle(texts[0]).fill != getComputedStyle(root).color) faults.push('a picture ignores the theme');
    const isDiagram = svg.ariaLabel == 'Plate diagram';
    boxes.forEach((own, at) => {
      const name = `"${texts[at].textContent}" in ${svg.ariaLabel}`;
      if (own.left < frame.left || own.right > frame.right || own.bottom > frame.bottom) faults.push(`${name} is clipped`);
      if (!isDiagram && boxes.slice(0, at).some(other => meet(own, other, 1))) faults.push(`${name} overlaps`);
    });
    if (!isDiagram) continue;
    const nodes = all('ellipse, rect:not([rx])', svg).map(box);
    if (nodes.some((own, at) => nodes.slice(0, at).some(other => meet(own, other, 0)))) faults.push('nodes overlap');
    for (const line of all('path[stroke]', svg)) {
      for (let along = 0; along < line.getTotalLength(); along += 2) {
        const {x, y} = line.getPointAtLength(along).matrixTransform(line.getScreenCTM());
        const struck = boxes.findIndex(own => x > own.left && x < own.right && y > own.top + 2 && y < own.bottom - 2);
        if (struck >= 0) faults.push(`an arrow strikes "${texts[struck].textContent}"`);
      }
    }
  }
  return [...new Set(faults)];
}"""

pages = [(path, path.stem, "body") for path in sorted(reports.glob("*.html"))]
pages += [(path, f"rustdoc_{path.parent.name}", ".top-doc .docblock") for path in sorted(rustdoc.glob("*/struct.Model.html"))]
assert len(pages) >= 10, pages
faults = []
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium)
    for theme in ["light", "dark"]:
        page = browser.new_page(color_scheme=theme, viewport={"width": 1200, "height": 900})
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(f"fetched {request.url}"))
        for path, name, root in pages:
            page.goto(path.resolve().as_uri())
            faults += [f"{name}, {theme}: {fault}" for fault in page.locator(root).evaluate(FAULTS)]
            if "hostile" in name and '<script>document.title = "run"</script>' not in page.inner_text(root).replace("“", '"').replace("”", '"'):
                faults.append(f"{name}: the doc comment is not shown as text")
            page.locator(root).screenshot(path=reports / f"{name}_{theme}.png")
faults += [f"{path.name} is over 2 MB" for path in reports.glob("*.html") if path.stat().st_size > 2e6]
sys.exit("\n".join(faults) or None)
