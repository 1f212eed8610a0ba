import re

from playwright.sync_api import expect

from dsh_ebb import open_session
from dsh_ebb.infra.dsh.profile import Profile
from tests.browser.web_app import CHINESE, HOSTILE, WebApp, serve, store
from tests.support.lab import calling
from tests.support.script import Script, Use
from tests.support.stories import OUTPUTS, THOUGHT, bulky
from tests.support.tiers import key
from tests.testbed import Reply, filler


class Tab(WebApp):
    def __init__(self, page, address, model):
        super().__init__(page, address)
        self.model = model
        self.open_chat()
        self.show("Ebb")

    def press(self, name, within=None):
        """Press a button that acts, and return what it promised."""
        button = (within or self.tab).get_by_role("button", name=name, exact=True).first
        expect(button).to_be_enabled()
        promise = button.get_attribute("aria-description") or button.locator("..").inner_text()
        with self.page.expect_response(re.compile("dsh-ebb/(shake|correct)")) as answer:
            button.click()
        assert "error" not in answer.value.json()
        return promise

    def next_request(self):
        self.show("Chat")
        self.send("Go on.")
        self.show("Ebb")
        return self.model.requests[-1]

    def list(self, name):
        self.tab.get_by_role("tab", name=name).click()


def shown(request):
    return [output in request.text for output in OUTPUTS]


def tokens_in(promise):
    return int(re.search(r"([\d,]+) tokens", promise)[1].replace(",", ""))


def test_each_button_changes_the_next_request_as_promised_across_a_reload_and_a_restart(page, home, model):
    log = store(home.path, "s", bulky().rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = Tab(page, address, model)
        before = app.next_request()
        expect(app.tab.get_by_role("meter")).to_have_attribute(
            "aria-valuenow", str(open_session(log).map().usage.used)
        )
        app.press("Deep shake")
        app.press("Cancel")
        app.press("Pin", app.row("Read the first file."))
        freed = tokens_in(app.press("Shake"))
        page.reload()
        expect(app.tab.get_by_role("status")).to_contain_text(f"frees {freed:,} tokens")

    with serve(home.path, model, sessions=["s"]) as address:
        app = Tab(page, address, model)
        after = app.next_request()
        assert shown(after) == [True, False, False]
        assert open_session(log).operations[-1].tokens_freed == freed
        assert 0 < after.tokens - (before.tokens - freed) < 300, "more than the new turn was added"

        app.list("What was removed")
        app.tab.get_by_role("searchbox").fill("价格")
        app.row("价格").get_by_role("button").click()
        app.press("Restore")
        assert shown(app.next_request()) == [True, True, False]
        app.press("Undo")
        assert all(shown(app.next_request()))

        app.press("Unpin")
        app.tab.get_by_role("button", name="Largest").click()
        app.press("Shake this", app.row("make testTool result"))
        assert shown(app.next_request()) == [True, True, False]
        app.press("Deep shake")
        assert THOUGHT not in app.next_request().text

        app.tab.get_by_role("switch").click()
        expect(app.tab.get_by_role("switch")).to_be_checked()
    assert Profile(home, "web").config().settings.auto == "lean"
    assert open_session(log).verify().ok


def test_a_corrected_summary_reaches_the_model_and_markup_stays_text(page, home, model):
    script = Script().turn("First.", Use(f"{HOSTILE}\n{filler(6000)}")).turn(HOSTILE).padding()
    log = store(home.path, "s", script.rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = Tab(page, address, model)
        model.queue(calling("context_map"), calling("compress", l0=key("T1", title=HOSTILE)), Reply("Done."))
        app.next_request()
        app.row("Summary").get_by_role("button").first.click()
        app.tab.get_by_role("button", name="Correct").click()
        text = app.tab.get_by_role("textbox", name="Summary")
        text.fill(" ")
        app.tab.get_by_role("button", name="Save").click()
        expect(app.tab.get_by_role("alert")).to_contain_text("cannot be blank")
        text.fill(f"The port is 8081. {HOSTILE}")
        app.press("Save")
        expect(app.row("Summary")).to_contain_text(f"The port is 8081. {HOSTILE}")
        app.list("What was removed")
        app.row("Tool result").get_by_role("button").click()
        expect(app.row("Tool result")).to_contain_text(HOSTILE)
        app.tab.get_by_role("searchbox").fill("onerror")
        expect(app.row("read src/app.py")).to_contain_text(HOSTILE)
        expect(page.locator("img[src=x]")).to_have_count(0)

    with serve(home.path, model, sessions=["s"]) as address:
        request = Tab(page, address, model).next_request()
    assert "The port is 8081." in request.text
    assert key()["summary"] not in request.text
    stored = open_session(log)
    assert [block.turns for zone in stored.map().zones for block in zone.blocks] == ["T1"]
    assert ("correct", "user", "completed") in [
        (done.kind, done.actor, done.status) for done in stored.operations
    ]
    assert stored.verify().ok


def test_the_search_reaches_other_sessions_only_if_the_setting_allows_it(page, home, model):
    store(home.path, "s", bulky().rows)
    store(home.path, "unlisted", Script().turn("The staging port is 8081.").rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = Tab(page, address, model)

        def search():
            app.list("What was removed")
            app.tab.get_by_role("button", name="Other sessions too").click()
            app.tab.get_by_role("searchbox").fill("staging port")

        search()
        expect(app.tab.get_by_role("alert")).to_contain_text("`recall` is `session`")
        app.open_settings()
        app.setting("recall").get_by_text("The whole workspace").click()
        app.save()
        app.open_chat()
        app.show("Ebb")
        search()
        app.row("Another session").get_by_role("button").click()
        expect(app.row("Another session").locator("pre[tabindex]")).to_have_text("The staging port is 8081.")
        expect(app.tab.get_by_role("button", name="Restore")).to_have_count(0)


def test_looking_needs_the_owner_but_no_agent_and_writes_nothing(page, new_page, home, model):
    log = store(home.path, "s", bulky().rows)
    logged = log.read_bytes()
    with serve(home.path, model) as address:
        app = WebApp(page, address)
        assert app.ask("look", session="s", name="now")["view"]["used"] == open_session(log).map().usage.used
        assert "Frees" in app.ask("look", session="s", name="offers")["view"]["shake"]["effect"]
        assert len(app.ask("look", session="s", name="inOrder")["view"]["rows"]) == 5
        assert "would have" in app.ask("estimate", session="s")["view"]["text"]
        for bad in (
            {},
            {"session": "none"},
            {"session": ["s"]},
            {"session": "s", "name": "turn", "skip": -1},
        ):
            for route in ("look", "correct"):
                assert app.ask(route, **({"session": "none"} | bad if route == "look" else {}))["error"]

        stranger, origin = new_page().request, re.match("http://[^/]+", address)[0]
        for route in ("look", "shake", "correct", "estimate", "check"):
            body = {"session": "s", "name": "now", "input": "deep"}
            assert stranger.post(f"{origin}/api/dsh-ebb/{route}", data=body).status == 401
    assert log.read_bytes() == logged


def test_the_tab_works_in_chinese_in_the_dark_on_a_phone_by_keyboard(new_page, home, model):
    log = store(home.path, "s", bulky().rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = Tab(new_page("zh-CN", color_scheme="dark"), address, model)
        app.page.set_viewport_size({"width": 390, "height": 800})
        first = app.tab.get_by_role("button", name="收起", exact=True)
        expect(first).to_be_enabled()
        first.focus()
        for _ in range(20):
            app.page.keyboard.press("Tab")
            if "Now the others." in app.page.locator(":focus").inner_text():
                break
        app.page.keyboard.press("Enter")
        expect(app.row("make test")).to_contain_text("工具结果")
        app.page.keyboard.press("Tab")
        app.page.keyboard.press("Enter")
        expect(app.tab.get_by_role("status")).to_contain_text(CHINESE)
        assert not app.overflows(app.tab)
        assert int(re.search(r"\d+", app.tab.evaluate("tab => getComputedStyle(tab).color"))[0]) > 200
    assert open_session(log).pending
