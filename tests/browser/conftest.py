import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.setup.install import install
from tests.browser.web_app import launch
from tests.testbed import ScriptedModel


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        give_up = pytest.fail if os.environ.get("DSH_EBB_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("chromium is not on PATH; install it to run the browser tests")
    with sync_playwright() as playwright:
        yield launch(playwright, executable)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. The test fails if one of our components crashes there."""
    crashes = []
    with ExitStack() as contexts:

        def new_page(locale="en-US", width=1280, **options):
            context = browser.new_context(locale=locale, viewport={"width": width, "height": 900}, **options)
            page = contexts.enter_context(context).new_page()
            page.on("console", lambda said: "slot entry crashed" in said.text and crashes.append(said.text))
            return page

        yield new_page
    assert crashes == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "家 home")
    install(home, "web")
    return home


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
