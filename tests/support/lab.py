"""The real host with the plugin loaded, and a session in it as a user would see it."""

import json
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from dsh_ebb import audit_sessions, open_session, sdk_patch, write_report
from dsh_ebb.api.operation import Operation
from dsh_ebb.domain.conversation.refs import REF
from tests.testbed import Call, Host, Reply, ScriptedModel, plugin_row

FAULTS = plugin_row("faults", Path(__file__).parent / "faults.mjs")
RECORDS = "plugin:dsh-ebb/"
OUR_WRITES = [RECORDS, "compaction/", "tool/result", "user/message"]


def calling(tool, **arguments):
    return Reply(calls=[Call(tool, arguments)])


def interpreter(path, body=f'exec "{sys.executable}" "$@"'):
    """A shell script that stands in for the engine's Python."""
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def audited(session):
    """The operations that the audit finds in a stored session's log. It skims where a session replays."""
    return list(map(Operation.of, audit_sessions(session.path).operations))


def engines_of(host):
    engines = []
    for child in psutil.Process(host.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if child.status() != psutil.STATUS_ZOMBIE and "dsh_ebb.engine" in child.cmdline():
                engines.append(child)
    return engines


class Lab:
    """On closing, it has the host reopen every session, and verifies each log."""

    def __init__(
        self,
        home,
        config=None,
        *,
        profile="sdk-minimal",
        python=None,
        model_window=None,
        patches=(),
        **options,
    ):
        self._exits = ExitStack()
        self._chats = []
        self._python = python
        self._patches = [FAULTS, *patches]
        self.home = home
        self.model = self._exits.enter_context(ScriptedModel(window=model_window))
        self.host = Host(home, self.model, profile, patches=[*self._patches, self._patch(config)], **options)
        self._exits.enter_context(self.host)

    def chat(self, rows=None, name=None, header=None):
        chat = Chat(self, name or f"s{len(self._chats)}")
        if rows is not None:
            self.host.store(chat.id, getattr(rows, "rows", rows), header)
        self.host.open(chat.id)
        self._chats.append(chat)
        return chat

    def restart(self, config=None, *, plugin=True):
        self.host.patches = [*self._patches, self._patch(config)] if plugin else [*self._patches]
        self.host.restart()

    def engines(self):
        return engines_of(self.host)

    def close(self):
        with self._exits:
            for chat in self._chats:
                chat.fault("clearFaults")
                self.host.reopen(chat.id)
                assert chat.stored().verify().findings == [] or chat.damaged

    def _patch(self, config):
        return sdk_patch(config, wake=True, python=self._python, folder=self.home / "plugin")


class Chat:
    def __init__(self, lab, name):
        self.lab, self.host, self.model, self.id = lab, lab.host, lab.model, name
        self.damaged = False

    def say(self, text="Go on.", *replies):
        """Take a turn that must succeed, and return its last request."""
        turn = self.try_to_say(text, *replies)
        assert turn.finish_reason == "completed", turn.error
        return self.requests[-1]

    def try_to_say(self, text, *replies):
        self.model.queue(*replies, session=self.id)
        return self.host.prompt(self.id, text)

    def command(self, line):
        result = self.host.command(self.id, line)
        assert result.kind == "success", result.text
        return result.text

    def refusal(self, line, **attachments):
        result = self.host.command(self.id, line, **attachments)
        assert result.kind == "error", result.text
        return result.text

    def shake(self, line="/shake"):
        self.command(line)
        return self.say()

    def tool(self, name, **arguments):
        result = self.host.tool(self.id, name, arguments)
        assert not result.is_error, result.text
        return result.text

    def value(self, name, **arguments):
        """What a program gets from the tool."""
        result = self.host.tool(self.id, name, arguments)
        assert not result.is_error, result.text
        return json.loads(result.value)

    def tool_error(self, name, **arguments):
        result = self.host.tool(self.id, name, arguments)
        assert result.is_error, result.text
        return result.text

    def read(self, ref, limit=4096):
        text, offset = "", 0
        while offset is not None:
            page = self.value("shake_read", ref=ref, offset=offset, limit=limit)
            text, offset = text + page["text"], page["nextOffset"]
        return text

    def search(self, query, **options):
        return self.value("context_search", query=query, **options)["hits"]

    def readable(self):
        """The text behind each ref that the last request showed."""
        return [self.read(ref) for ref in dict.fromkeys(REF.findall(self.requests[-1].text))]

    def fork(self, at=None):
        name = f"{self.id}-fork{len(self.lab._chats)}"
        self.host.fork(self.id, name, at)
        return self.lab.chat(name=name)

    def fault(self, verb, **options):
        self.host.verb(verb, session=self.id, **options)

    def queued(self):
        return self.host.verb("queued", session=self.id)

    def stored(self):
        self.host.flush(self.id)
        return open_session(self.host.log_path(self.id))

    def report(self):
        page = self.lab.home / f"{self.id}.html"
        write_report(self.stored().path, page)
        return page.read_text("utf-8")

    def statuses(self):
        return [(operation.kind, operation.status) for operation in self.stored().operations]

    def events(self, prefix=""):
        return [event for event in self.host.events(self.id) if event["type"].startswith(prefix)]

    def records(self):
        return [event["type"].removeprefix(RECORDS) for event in self.events(RECORDS)]

    def replacements(self):
        events = [event for event in self.events() if event["type"] != "system/message"]
        return [event for event in events if isinstance(event.get("surfaceOp"), dict)]

    @property
    def requests(self):
        return [request for request in self.model.requests if request.session == self.id]
