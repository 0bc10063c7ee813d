"""Retakes docs/console.png from the demo."""

from io import BytesIO

from PIL import Image
from server import ROOT, demo
from tab import chromium, open_tab

VIEWPORT = {"width": 1280, "height": 880}

with demo() as server, chromium() as browser, open_tab(browser, server, details=False, viewport=VIEWPORT) as tab:
    tab.open()
    tab.click("alice")
    tab.wait_for_pictures(".side-by-side", 2)
    tab.wait_for_pictures(".candidates", 5)
    picture = Image.open(BytesIO(tab.page.screenshot()))
    # Few colours keep the file small.
    picture.quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=1).save(ROOT / "docs/console.png", optimize=True)
