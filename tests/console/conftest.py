import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.server import PATIENCE_S, ROOT

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # The second flag stands in for a site that has pointed its name at this machine.
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP rebound.test 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    """A tab that must end with no error in a script, and no request to another machine."""
    context = browser.new_context(viewport={"width": 1180, "height": 760})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    local = ("http://127.0.0.1:", "http://rebound.test:")
    page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def screenshot(page):
    """screenshot("overview") leaves a light and a dark picture in build/screenshots/."""

    def take(name):
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=ROOT / "build" / "screenshots" / f"{name}-{scheme}.png")

    return take
