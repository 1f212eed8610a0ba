"""A model server on loopback that answers from a script."""

import json
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from dsh_ebb.demo.wire import Failure, Reply, Request, stream

Answer = Reply | Failure
Policy = Callable[[Request], Answer]


class ScriptedModel:
    """Answers from the session's queue, then the shared queue, then `policy`.

    A script may block to hold a turn open. If it raises, the request fails and leaving the `with` block
    raises the error again.
    """

    def __init__(self, policy: Policy | None = None) -> None:
        self.policy: Policy = policy or (lambda _: Reply("ok"))
        self.requests: list[Request] = []
        self._queues: defaultdict[str | None, deque[Answer | Policy]] = defaultdict(deque)
        self._previous_tokens: dict[str, int] = {}
        self._script_errors: list[BaseException] = []
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        if self._script_errors:
            raise self._script_errors[0]

    def queue(self, *replies: Answer | Policy, session: str | None = None) -> None:
        """Script the next requests of one session, or of any."""
        with self._lock:
            self._queues[session].extend(replies)

    def respond(self, request: Request, *, is_summary: bool) -> bytes | Failure:
        answer = self._answer(request, is_summary)
        if isinstance(answer, Failure):
            return answer
        # A request that grew is taken to extend the last one, which is then a cached prefix.
        previous = self._previous_tokens.get(request.session, 0)
        self._previous_tokens[request.session] = request.tokens
        return stream(answer, request.tokens, previous if previous < request.tokens else 0)

    def _answer(self, request: Request, is_summary: bool) -> Answer:
        self.requests.append(request)
        return self._scripted(request)

    def _scripted(self, request: Request) -> Answer:
        with self._lock:
            queue = self._queues[request.session] or self._queues[None]
            step = queue.popleft() if queue else self.policy
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            self._script_errors.append(error)
            return Failure(f"The script raised {error!r}")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A host that was killed, or a turn that was aborted, hangs up.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        arrived = time.perf_counter()
        if not self.path.partition("?")[0].endswith("/messages"):
            # Without the Files API, the host sends images inline.
            self.send_error(404)
            return
        length = int(self.headers["content-length"])
        raw = self.rfile.read(length)
        if len(raw) < length:
            raise ConnectionAbortedError
        request = Request(self.headers.get("x-deepseek-harness-session-id", ""), arrived, raw)
        response = self.server.model.respond(request, is_summary="x-deepseek-harness-compact" in self.headers)
        request.answered = time.perf_counter()
        if isinstance(response, Failure):
            error = {"type": "error", "error": {"message": response.message}}
            self._send(response.status, "application/json", json.dumps(error).encode())
        else:
            self._send(200, "text/event-stream", response)

    def _send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response_only(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the terminal quiet."""
