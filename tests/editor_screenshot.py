"""Take docs/images/editor.png: open a risky function in VS Code, type a line into it, and click its lens.

Usage: python tests/editor_screenshot.py REPOSITORY FILE FUNCTION LINE TEXT
FILE and FUNCTION are named as in Riskiest Code. TEXT is typed below LINE, and is not saved.
"""

import os
import sys
import tempfile
from pathlib import Path

from code_server import workbench
from support import PROJECT

LOOK = {
    "breadcrumbs.enabled": False,
    "editor.fontSize": 13,
    "editor.codeLensFontSize": 12,
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.quickSuggestions": False,
    "editor.stickyScroll.enabled": False,
    "workbench.colorTheme": "Dark Modern",
}


def main(repository, file, function, line, text):
    size = {"viewport": {"width": 1280, "height": 780}, "device_scale_factor": 1.5}
    with (
        tempfile.TemporaryDirectory() as home,
        workbench(Path(repository).resolve(), Path(home), os.environ, LOOK, **size) as page,
    ):
        tree = page.get_by_role("tree", name="Riskiest Code")
        tree.get_by_role("treeitem").filter(has_text=file).first.locator(".monaco-tl-twistie").click()
        tree.get_by_text(function).first.click()
        page.locator(".codelens-decoration a").first.wait_for()
        page.keyboard.press("Control+G")
        page.locator(".quick-input-box input").fill(f":{line}")
        page.get_by_text(f"line {line}").first.wait_for()
        page.keyboard.press("Enter")
        page.locator(".quick-input-box input").wait_for(state="hidden")
        page.keyboard.press("End")
        page.keyboard.type(f"\n{text}", delay=100)
        page.locator(".squiggly-info").first.wait_for()
        page.locator(".codelens-decoration a:visible").first.click()
        page.locator(".monaco-hover", has_text="Past fixes").wait_for()
        page.wait_for_timeout(3000)  # for colours and scroll bars to settle
        page.screenshot(path=PROJECT / "docs/images/editor.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
