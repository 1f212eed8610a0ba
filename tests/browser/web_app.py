"""The real `dsh web` on loopback, and the few things that the tests do on its page."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from deepseek_harness_runtime import bundled_runtime_path
from playwright.sync_api import expect

from tests.testbed import plugin_row
from tests.testbed.logs import write_log

ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+\S*")
CHINESE = re.compile(r"[\u4e00-\u9fff]")
HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


def launch(playwright, executable):
    # No name resolves, so neither a page nor the browser itself can reach past this machine.
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=executable, args=[loopback_only, "--disable-gpu"])


def configure(home, config):
    patch = home.profile_folder("web") / "cordis.patch.yml"
    patch.write_text(f"- id: dsh-ebb\n  config: {config}\n", encoding="utf-8")


def store(home, session, rows):
    """Put a session into the workspace that `serve` lists."""
    return write_log(home, session, rows, cwd=home / "workspace", compressed=True)


@contextmanager
def serve(home, model, *, sessions=(), patches=(), env=None):
    """Yield the address that signs a browser in. `sessions` are the stored ones to list."""
    workspace = home / "workspace"
    workspace.mkdir(exist_ok=True)
    listing = {"folder": str(workspace), "sessions": list(sessions)}
    rows = [
        plugin_row("test-workspace", Path(__file__).with_name("workspace.mjs"), listing),
        # The Plugins page would otherwise ping the npm registries.
        {"id": "ui-plugin-manager", "config": {"registryProbeEnabled": False}},
        {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
        *patches,
    ]
    patch = home / "test.patch.json"
    patch.write_text(json.dumps(rows), encoding="utf-8")
    environment = {
        "DSH_HOME": str(home),
        "DSH_TELEMETRY_MODE": "DISABLED",
        "DSH_PERMISSION_MODE": "danger-full-access",
        "DEEPSEEK_BASE_URL": model.url,
        "DEEPSEEK_API_KEY": "scripted",
        "LC_ALL": "en_US.UTF-8",
    }
    command = [bundled_runtime_path(), "--profile", "web", "--patch", patch, "--no-open", "--port", "0"]
    with subprocess.Popen(
        command,
        cwd=workspace,
        env=os.environ | environment | (env or {}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as host:
        try:
            yield next(found[0] for line in host.stdout if (found := ADDRESS.search(line)))
        finally:
            host.terminate()


class WebApp:
    def __init__(self, page, address):
        self.page = page
        self.composer = page.locator("[contenteditable=true]").first
        self.users_words = page.locator("[data-chat-flow-kind=user], [data-chat-flow-kind=steering]")
        self._replies = page.locator(".dsh-ebb-reply")
        self._turn_ends = page.locator("[data-turn-tail]")
        self.tab = page.locator(".dsh-ebb-tab")
        # On a machine with loopback alone, the app would wait for a network.
        page.add_init_script("Object.defineProperty(navigator, 'onLine', { get: () => true })")
        page.goto(address)
        expect(self.composer).to_be_editable()
        expect(page.get_by_role("treeitem", selected=True)).to_be_visible()

    def send(self, text):
        """Send a prompt and wait for its turn to end."""
        count = self._turn_ends.count()
        self.composer.fill(text)
        self.composer.press("Enter")
        self.wait_for_turns(count + 1)

    def wait_for_turns(self, count):
        expect(self._turn_ends.nth(count - 1)).to_be_attached()

    def command(self, line):
        """Run a slash command and return its reply, which must show without a click."""
        # The app does not wait for our modules, and a script can type before they have loaded.
        self.page.locator("link[href*='api/dsh-ebb/']").first.wait_for(state="attached")
        count = self._replies.count()
        self.composer.fill(f"{line} ")
        self.composer.press("Enter")
        expect(self._replies.nth(count)).to_be_visible()
        return self._replies.nth(count).inner_text()

    def open_chat(self):
        """Of the oldest session."""
        self.page.get_by_role("treeitem").last.click()
        self.show("Chat|对话")
        self._turn_ends.last.wait_for()

    def show(self, view):
        self.page.locator("[data-conversation-tabs]").get_by_role("tab", name=re.compile(view)).click()

    def row(self, text):
        """The innermost row of the tab's lists that says this."""
        return self.tab.locator(".dsh-ebb-rows > li").filter(has_text=text).last

    def ask(self, route, **body):
        """A request from the signed-in page."""
        send = "([to, body]) => fetch(to, {method: 'POST', body}).then(answer => answer.json())"
        return self.page.evaluate(send, [f"api/dsh-ebb/{route}", json.dumps(body)])

    def overflows(self, locator):
        """Whether anything in it reaches past the side of the screen."""
        widest = (
            "root => Math.max(...[...root.querySelectorAll('*')].map(e => e.getBoundingClientRect().right))"
        )
        return locator.evaluate(widest) > self.page.viewport_size["width"]

    def switch_to_chinese(self):
        self.page.get_by_role("button", name="Account menu").click()
        self.page.get_by_role("menuitem", name="Settings").click()
        self.page.get_by_role("button", name="English").click()
        with self._saving():
            self.page.get_by_role("menuitem", name="中文").click()
        self.page.get_by_role("dialog").get_by_role("button", name="关闭").click()

    def open_settings(self):
        self.page.get_by_role("button", name=re.compile("^(Plugins|插件)$")).click()
        self.page.get_by_text("dsh-ebb", exact=True).click()

    def open_advanced(self):
        self.page.locator(".dsh-ebb-card summary").click()

    def setting(self, name):
        return self.page.locator(f'[data-setting="{name}"]')

    @property
    def save_button(self):
        return self.page.get_by_role("button", name=re.compile("^(Save|保存)$"))

    def save(self):
        with self._saving():
            self.save_button.click()
        expect(self.save_button).to_be_disabled()

    def _saving(self):
        return self.page.expect_response(re.compile("settings.mutate"))
