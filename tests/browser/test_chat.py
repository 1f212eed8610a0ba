import re

from playwright.sync_api import expect

from dsh_ebb.domain.conversation.refs import REF
from tests.browser.web_app import CHINESE, HOSTILE, WebApp, configure, serve, store
from tests.support.lab import calling
from tests.support.stories import bulky, turns
from tests.testbed import Reply


def open_last_turn(page):
    """DSH folds a finished turn's steps away."""
    page.get_by_role("button", name=re.compile("^Completed in")).last.click()
    page.get_by_role("button", name="Called tools").last.click()


def test_a_shake_gets_a_line_that_leads_to_its_items_and_recall_reads_as_text(page, home, model):
    store(home.path, "s", bulky().rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = WebApp(page, address)
        assert "Nothing to shake" in app.command("/shake")
        assert page.locator(".dsh-ebb-early").bounding_box()["height"] > 30

        app.open_chat()
        assert 'Did you mean "deep"?' in app.command("/shake dep")
        app.command("/shake")
        model.queue(
            calling("context_search", query="价格"),
            lambda request: calling("shake_read", ref=REF.findall(request.text)[0]),
            Reply("Found it."),
        )
        app.send("Look it up.")
        open_last_turn(page)
        expect(page.locator("[data-chat-call-id]").last).to_contain_text(
            "Read removed textT1 read src/app.py"
        )
        search, read = page.locator(".dsh-ebb-output").all_inner_texts()
        assert "价格 🧾" in search
        assert "\\n" not in search + read

        page.get_by_role("button", name=re.compile(r"^Freed [\d,]+ tokens from 3 results")).click()
        expect(app.row("make test")).to_be_visible()
        expect(app.tab).to_contain_text("Showing what one operation removed.")


def test_a_reminder_is_one_plain_line_and_its_summary_shows_on_request(page, home, model):
    configure(home, "{keepTurns: 1, notice: {growthTokens: 1000}}")
    store(home.path, "s", turns(3).rows)
    with serve(home.path, model, sessions=["s"]) as address:
        app = WebApp(page, address)
        app.open_chat()
        app.send("Hello.")
        summary = {"to": "T2", "title": "The first tasks", "summary": HOSTILE}
        model.queue(Reply("x" * 8000), calling("compress", l0=summary), Reply("Summarised."))
        app.send("Say a lot.")
        app.wait_for_turns(6)  # The reminder starts a turn of its own.
        expect(page.get_by_text("dsh-ebb asked the model to summarise")).to_be_visible()
        expect(page.get_by_role("button", name="with a summary of turns 1–2")).to_be_visible()
        expect(app.users_words.last).to_contain_text("Say a lot.")
        open_last_turn(page)
        page.get_by_role("button", name="Summarised earlier turns").click()
        expect(page.locator("[data-chat-call-id] .dsh-ebb-reply")).to_contain_text(HOSTILE)
        expect(page.get_by_text("Call compress once")).to_have_count(0)
        assert "in the conversation's language" in model.requests[-2].text


def test_a_turn_that_something_else_began_keeps_dshs_own_view(page, home, model):
    script, job = turns(1), {"id": "job-1", "role": "user", "source": {"kind": "tool-jobs"}}
    job["content"] = [{"type": "text", "text": "The job ended."}]
    script.add("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [job]})
    script.begin(None).add(
        "agent/inbox/spliced", {"target": "next-turn", "start": 0, "removedCount": 1, "inserted": []}
    )
    script.add("user/message", job, surfaceOp="append")
    store(home.path, "s", script.step(say="Noted.").end().rows)
    with serve(home.path, model, sessions=["s"]) as address:
        WebApp(page, address).open_chat()
        page.locator("[data-turn-trigger] button").click()
        expect(page.get_by_text("The job ended.")).to_be_visible()


def test_the_menu_and_the_replies_follow_the_language_of_the_page(new_page, home, model):
    with serve(home.path, model) as address:
        app = WebApp(new_page("zh-CN"), address)
        app.send("Hello.")
        assert CHINESE.search(app.command("/shake status"))
        app.composer.press_sequentially("/sha")
        expect(app.page.get_by_role("option", name="shake")).to_contain_text("释放上下文")
        app.composer.press_sequentially("ke ")
        expect(app.composer).to_have_css("--dsh-composer-hint", re.compile("cancel"))

        app = WebApp(new_page(), address)
        app.open_chat()
        assert not CHINESE.search(app.command("/shake status"))
        app.switch_to_chinese()
        assert CHINESE.search(app.command("/shake status"))
