import pytest
from playwright.sync_api import expect

from dsh_ebb.infra.dsh.home import Home
from tests.browser.web_app import WebApp, serve, store
from tests.setup.bundles import Machine, add_bundle
from tests.setup.profiles import WEB_BUNDLES, make_package
from tests.support.stories import bulky


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "家 home")


def test_without_an_engine_the_tab_and_the_card_give_a_remedy_and_then_progress(page, home, model, tmp_path):
    add_bundle(home, "web", WEB_BUNDLES)
    store(home.path, "s", bulky().rows)
    machine = Machine(tmp_path)
    with serve(home.path, model, sessions=["s"], env=machine.env) as address:
        app = WebApp(page, address)
        app.open_settings()
        expect(page.get_by_role("alert")).to_contain_text("Install it from python.org")
        expect(app.setting("auto")).to_have_count(0)
        machine.add_uv().hold.touch()
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_text("Step 3 of 3")).to_be_visible()

        app.open_chat()
        app.send("The chat goes on.")
        app.show("Ebb")
        expect(app.tab.get_by_role("status")).to_contain_text("Step 3 of 3")
        machine.fault.write_text("error: out of order")
        machine.hold.unlink()
        expect(app.tab.get_by_role("alert")).to_contain_text("out of order")
        machine.fault.unlink()
        app.tab.get_by_role("button", name="Try again").click()
        expect(app.tab.get_by_role("meter")).to_be_visible()
        expect(app.tab.get_by_role("alert")).to_have_count(0)
        app.open_settings()
        expect(page.locator(".dsh-ebb-card code")).to_contain_text("bin/dsh-ebb")


def test_the_card_says_that_an_original_is_in_the_way(page, home, model):
    make_package(add_bundle(home, "web", [*WEB_BUNDLES, "dsh-shake"]).with_name("dsh-shake"), "dsh-shake")
    with serve(home.path, model) as address:
        WebApp(page, address).open_settings()
        expect(page.get_by_role("alert")).to_contain_text("because dsh-shake is on")
