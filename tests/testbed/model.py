"""The demo's scripted model, made as strict as the real API."""

from dsh_ebb.demo import model
from dsh_ebb.demo.model import Answer, Policy
from dsh_ebb.demo.wire import Failure, Reply, Request

TITLE_PROMPT = "Create a concise title"

OVERFLOW = Failure("The request is longer than this model's maximum context length.")
"""The host classifies this wording as CONTEXT_WINDOW_EXCEEDED."""


class ScriptedModel(model.ScriptedModel):
    """Refuses a request over `window` tokens, or one whose calls and results do not pair up.

    Neither uses up a queued reply. The host's own requests for a summary or a title are answered apart from
    the script. `keep` bounds each list of requests to the newest few, for long runs.
    """

    def __init__(self, policy: Policy | None = None, *, window: int | None = None, keep: int | None = None):
        super().__init__(policy)
        self.window = window
        self.summary: Answer = Reply("The host's summary of the conversation so far.")
        self.summaries: list[Request] = []
        self.titles: list[Request] = []
        self._keep = keep

    def _answer(self, request: Request, is_summary: bool) -> Answer:
        if is_summary:
            self._record(self.summaries, request)
            return self.summary
        if request.system.startswith(TITLE_PROMPT):
            self._record(self.titles, request)
            return Reply("A scripted session")
        self._record(self.requests, request)
        if unpaired := request.unpaired():
            return Failure(f"tool_use and tool_result blocks do not pair up: {', '.join(sorted(unpaired))}")
        if self.window is not None and request.tokens > self.window:
            return OVERFLOW
        return self._scripted(request)

    def _record(self, requests: list[Request], request: Request) -> None:
        with self._lock:
            requests.append(request)
            if self._keep is not None and len(requests) > self._keep:
                del requests[0]
