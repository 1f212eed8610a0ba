from playwright.sync_api import expect

from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.setup.install import uninstall
from tests.browser.web_app import CHINESE, WebApp, configure, serve
from tests.testbed import Call, Reply, filler

A_LINE_OF_THE_NOTES = "[0:300] the tide"


def saved_settings(home):
    return Profile(home, "web").config().settings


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
        app.setting("auto").get_by_text("When nearly full").click()
        app.save()
        expect(app.setting("protectedTokens").get_by_role("textbox")).to_have_value("8000")
    written = (home.profile_folder("web") / "cordis.patch.yml").read_text()
    assert "protectedTokens: 8000" in written
    assert "!!js 1+2" in written
    saved = saved_settings(home)
    assert saved.notice.enabled
    assert (saved.read_default_limit, saved.budget.l1, saved.auto) == (50, 0.05, True)
    assert saved.protected_tools == ["skill", "read"]


def test_a_misspelt_key_is_renamed_with_its_value_and_a_former_name_holds(page, home, model):
    configure(home, "{keepTurn: 3, notifySubagents: false}")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.open_settings()
        expect(app.setting("keepTurn")).to_contain_text("keepTurn: 3")
        page.get_by_role("button", name="Rename to keepTurns").click()
        expect(page.get_by_text("DSH drops any comments")).to_be_visible()
        app.save()
    saved = saved_settings(home)
    assert (saved.keep_turns, saved.notice.notify_subagents) == (3, False)


def test_a_config_that_is_no_group_shows_its_fault_and_can_be_replaced(page, home, model):
    configure(home, "auto:true")
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.open_settings()
        expect(app.setting("config")).to_contain_text("must be a group of settings")
        app.setting("config").get_by_role("button", name="Remove").click()
        app.setting("auto").get_by_text("When nearly full").click()
        app.save()
    assert saved_settings(home).auto is True


def test_no_edit_is_lost_to_a_slow_save_to_leaving_or_to_the_network(page, home, model):
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        app.open_settings()
        recent, largest = (
            app.setting(name).get_by_role("textbox") for name in ("protectedTokens", "maxContextTokens")
        )
        held = []
        page.route("**/*mutate*", lambda route: held.append(route))
        recent.fill("5000")
        with page.expect_request("**/*mutate*"):
            recent.press("Enter")
        largest.fill("200k")
        held.pop().continue_()
        page.unroute("**/*mutate*")
        expect(app.save_button).to_be_enabled()
        expect(largest).to_have_value("200k")
        assert (saved_settings(home).protected_tokens, saved_settings(home).max_context_tokens) == (5000, 0)

        page.route("**/api/**", lambda route: route.abort())
        app.save_button.click()
        expect(page.get_by_text("DSH cannot be reached")).to_be_visible()
        page.unroute("**/api/**")

        page.get_by_role("button", name="New session").first.click()
        warning = page.get_by_role("alert").filter(has_text="not saved")
        warning.get_by_role("button", name="Save").click()
        expect(warning).to_be_hidden()
    assert saved_settings(home).max_context_tokens == 200_000


def test_the_card_is_usable_in_chinese_on_a_phone_by_keyboard(new_page, home, model):
    with serve(home.path, model) as address:
        app = WebApp(new_page("zh-CN"), address)
        app.open_settings()
        app.page.set_viewport_size({"width": 390, "height": 700})
        card = app.page.locator(".dsh-ebb-card")
        card.locator("summary").press("Enter")
        for _ in range(12):
            app.page.keyboard.press("Tab")
            focus, bar = card.locator(":focus").bounding_box(), app.save_button.bounding_box()
            assert focus["y"] + focus["height"] <= bar["y"]
        assert not app.overflows(card)
        assert app.setting("keepTurns").locator("label").bounding_box()["width"] > 150
        app.setting("keepTurns").get_by_role("textbox").fill("0")
        expect(app.setting("keepTurns")).to_contain_text("必须是")
        expect(app.setting("auto")).to_contain_text(CHINESE)
