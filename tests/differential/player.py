"""Plays a sequence on a real host, and notes what the model and the program got."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tests.differential.sequences import REQUEST, Action
from tests.support.lab import RECORDS, engines_of
from tests.support.stories import turns
from tests.testbed import OVERFLOW, Reply, emit, filler

PROMPT = re.compile(r"^<prompt [\w ]+>$", re.MULTILINE)
"""On a line of its own, since a map also quotes the start of each prompt."""
HISTORY = turns(8, size=8000).rows
RESULT_CHARS = 6000


@dataclass
class Outcome:
    prompts: list = field(default_factory=list)
    """In the order in which the model first got them."""
    doubled: set = field(default_factory=set)
    missed: set = field(default_factory=set)
    """The prompts and steps whose request lacked the newest prompt or result."""
    responses: list = field(default_factory=list)
    """What a program gets for each prompt."""
    strays: int = 0
    """Messages found in the queue of a new branch."""
    records: Counter = field(default_factory=Counter)


class Player:
    def __init__(self, host, session, *, has_plugin):
        self.host, self.session, self.has_plugin = host, session, has_plugin
        self.outcome = Outcome()
        self._actions = {}
        self._prompt, self._step, self._refused = None, 0, set()
        self._at_request = None

    def play(self, actions):
        self.host.model.policy = self._answer
        self.host.store(self.session, HISTORY)
        for number, action in enumerate(actions):
            self._act(number, action)
        self._leave()
        return self.outcome

    def _act(self, number, action):
        prompt = f"<prompt {number}>"
        self._actions[prompt] = action
        if action.command and self.has_plugin:
            self.host.command(self.session, action.command)
        if action.what:
            self._arm(action, f"<prompt {number} queued>")
        turn = self.host.prompt(self.session, prompt)
        self.host.verb("disarm")
        self._at_request = None
        self.outcome.responses.append((turn.finish_reason, turn.text))
        if action.forks:
            self._branch_at_answer(prompt, turn.first_seq)

    def _arm(self, action, queued):
        engines = [engine.pid for engine in engines_of(self.host)] if action.what == "kill" else []
        happening = {"session": self.session, "what": action.what, "text": queued, "engines": engines}
        # The time that our pre-step takes is time in which bare DSH has gone on to its request.
        if action.point == REQUEST or (action.returns_its_prompt and not self.has_plugin):
            self._at_request = happening
        else:
            self.host.verb("arm", point=action.point, **happening)

    def _branch_at_answer(self, prompt, first_seq):
        events = self.host.events(self.session, first_seq)
        asked = next(row["seq"] for row in events if row["type"] == "user/message" and prompt in str(row))
        end = next(row["seq"] for row in events if row["type"] == "turn/end" and row["seq"] > asked)
        branch = f"{self.session}-branch"
        self.host.fork(self.session, branch, end)
        self._leave()
        self.session = branch
        self.outcome.strays += len(self.host.verb("queued", session=branch))

    def _leave(self):
        types = (row["type"] for row in self.host.events(self.session, len(HISTORY)))
        self.outcome.records.update(kind.removeprefix(RECORDS) for kind in types if kind.startswith(RECORDS))
        self.host.close(self.session)
        assert self.host.judge(self.session) == {self.session: "ok"}

    def _answer(self, request):
        self._hear(request)
        if happening := self._at_request:
            self._at_request = None
            self.host.verb("happen", **happening)
            if happening["what"] in ("stop", "discard"):
                return Reply("Too late.")
        if not self._prompt:
            return Reply("Nothing to compress.")
        action, at = self._actions.get(self._prompt, Action()), (self._prompt, self._step)
        result = filler(RESULT_CHARS, self._prompt[1:-1])
        if not (result in request.results if self._step else self._prompt in PROMPT.findall(request.text)):
            self.outcome.missed.add(at)
        if action.overflows_at == self._step and at not in self._refused:
            self._refused.add(at)
            return OVERFLOW
        if self._step < action.calls:
            self._step += 1
            return Reply(calls=[emit(RESULT_CHARS, seed=self._prompt[1:-1])])
        answered, self._prompt = self._prompt, None
        return Reply(f"The answer to {answered[1:-1]}.")

    def _hear(self, request):
        counts = Counter(PROMPT.findall(request.text))
        self.outcome.doubled |= {prompt for prompt, count in counts.items() if count > 1}
        if new := [prompt for prompt in counts if prompt not in self.outcome.prompts]:
            self.outcome.prompts += new
            self._prompt, self._step = new[-1], 0
