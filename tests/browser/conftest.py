import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

# No name resolves, so neither a page nor the browser itself can reach past this machine.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        give_up = pytest.fail if os.environ.get("DSH_EBB_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("chromium is not on PATH; install it to run the browser tests")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[LOOPBACK_ONLY, "--disable-gpu"])


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US", viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
