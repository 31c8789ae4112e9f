"""Opens reports in a real Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
ODD = "😀 </script><script>window.ran = 1</script> <!-- <script> <img src=x onerror='window.ran = 1'> $data &amp;"


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "these tests need `chromium` on the PATH, or its path in CHROMIUM"
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET, chromium_sandbox=not root)


@pytest.fixture
def show(browser):
    """Opens a result's report, or a file. The test fails if the page logs an error or asks for anything else."""
    page, faults, opened = browser.new_page(), [], []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.partition("#")[0] in opened or faults.append(request.url))

    def visit(shown, address="#show=all"):
        if not isinstance(shown, Path):
            shown.save("out")
            shown = Path("out/report.html")
        opened.append(shown.resolve().as_uri())
        page.goto("about:blank")
        page.goto(opened[-1] + address)
        return drawn(page)

    visit.faults = faults
    yield visit
    page.close()
    assert faults == []


def drawn(page):
    """Waits for a report's script, which may end after the page has loaded, or for a notebook's frame."""
    page.wait_for_selector("main > *, iframe", state="attached")
    return page


def reload(page):
    page.reload()
    drawn(page)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
