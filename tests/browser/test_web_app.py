import re

import pytest
from playwright.sync_api import expect

from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.setup.install import install, uninstall
from tests.browser.web_app import WebApp, serve
from tests.testbed import Call, Reply, ScriptedModel, filler

CHINESE = re.compile(r"[\u4e00-\u9fff]")
A_LINE_OF_THE_NOTES = "[0:300] the tide"


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "家 home")
    install(home, "web")
    return home


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


def configure(home, config):
    patch = home.profile_folder("web") / "cordis.patch.yml"
    patch.write_text(f"- id: dsh-ebb\n  config: {config}\n", encoding="utf-8")


def read_notes(app, model, home):
    notes = home.path / "workspace" / "notes.txt"
    notes.write_text(filler(30_000), encoding="utf-8")
    model.queue(Reply(calls=[Call("read", {"file_path": str(notes)})]), Reply("I have read them."))
    app.send("Read the notes.")


def test_a_saved_setting_lets_a_shake_shrink_the_next_request(page, home, model):
    configure(home, "{protectedTokens: 100000}")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        read_notes(app, model, home)
        app.command("/shake")
        app.send("Everything is protected, so nothing left.")
        before = model.requests[-1]
        assert A_LINE_OF_THE_NOTES in before.text

        app.open_settings()
        app.setting("protectedTokens").get_by_role("textbox").fill("0")
        app.save()
        app.open_chat()
        app.command("/shake")
        app.send("And now?")
        assert A_LINE_OF_THE_NOTES not in model.requests[-1].text
        assert model.requests[-1].tokens < before.tokens - 5000
        assert "\n" in app.command("/context-status")

    uninstall(home, "web")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.open_chat()
        app.send("Still there?")
    assert "shake:2:" in model.requests[-1].text
    assert "shake_read" not in model.requests[-1].tool_names


def test_the_card_has_every_setting_and_saves_only_a_valid_config(page, home, model):
    configure(home, "{keepTurn: 3, triggerPct: high, notice.enabled: no, keepTurns: !!js 1+2}")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.send("Hello.")
        app.open_settings()
        expect(app.setting("keepTurn")).to_contain_text("did you mean keepTurns?")
        expect(app.setting("triggerPct")).to_contain_text("must be a number from 0.1 to 0.99")
        app.setting("keepTurn").get_by_role("button", name="Remove").click()
        app.setting("triggerPct").get_by_role("button", name="Reset").click()
        expect(page.locator("[data-setting]")).to_have_count(len(setting_schemas()))

        app.setting("readMaxLimit").get_by_role("textbox").fill("100")
        app.setting("readDefaultLimit").get_by_role("textbox").fill("200")
        expect(app.setting("readDefaultLimit")).to_contain_text("readMaxLimit lowers it to 100")
        app.setting("cachePriceRatio").get_by_role("textbox").fill("1,500")
        expect(app.setting("cachePriceRatio")).to_contain_text("did you mean 1500 or 1.5?")
        expect(app.save_button).to_be_disabled()

        app.setting("cachePriceRatio").get_by_role("textbox").clear()
        app.setting("protectedTokens").get_by_role("textbox").fill("8.000")
        expect(app.setting("notice.growthResetPct")).to_contain_text("40 means 40%")
        expect(app.setting("triggerPct")).to_contain_text("0.75 means 75%")
        expect(app.setting("notice.enabled").get_by_role("switch")).not_to_be_checked()
        app.setting("notice.enabled").get_by_role("switch").click()
        app.setting("protectedTools").get_by_role("textbox").fill("Read; raed")
        expect(app.setting("protectedTools")).to_contain_text("has a tool called raed")

        app.setting("readDefaultLimit").get_by_role("textbox").fill("50")
        app.setting("budget.l1").get_by_role("textbox").clear()
        app.setting("budget.l1").get_by_role("textbox").press_sequentially("0.05")
        app.setting("protectedTools").get_by_role("textbox").fill('"skill", "read"')
        app.setting("auto").get_by_text("true", exact=True).click()
        app.save()
        expect(app.setting("protectedTokens").get_by_role("textbox")).to_have_value("8000")
    written = (home.profile_folder("web") / "cordis.patch.yml").read_text()
    assert "protectedTokens: 8000" in written
    assert "!!js 1+2" in written
    saved = Profile(home, "web").config().settings
    assert saved.notice.enabled
    assert (saved.read_default_limit, saved.budget.l1, saved.auto) == (50, 0.05, True)
    assert saved.protected_tools == ["skill", "read"]


def test_the_card_the_menu_and_the_replies_follow_dshs_language(page, home, model):
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.send("Hello.")
        assert not CHINESE.search(app.command("/shake status"))
        app.switch_to_chinese()
        assert CHINESE.search(app.command("/shake status"))
        app.composer.press_sequentially("/sha")
        expect(page.get_by_role("option", name="shake")).to_contain_text(CHINESE)
        app.composer.press_sequentially("ke ")
        expect(app.composer).to_have_css("--dsh-composer-hint", re.compile("cancel"))
        app.open_settings()
        app.setting("keepTurns").get_by_role("textbox").fill("0")
        expect(app.setting("keepTurns")).to_contain_text("必须是")


def test_a_reminder_shows_as_plugin_status_and_not_as_the_users_words(page, home, model):
    configure(home, "{keepTurns: 1, notice: {growthTokens: 1000}}")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        read_notes(app, model, home)
        read_notes(app, model, home)
        app.wait_for_turns(3)  # The reminder starts a turn of its own.
        expect(app.users_words).to_have_text([re.compile(r"^Read the notes\.")] * 2)
        expect(page.get_by_text("Plugin status updated")).to_be_visible()
