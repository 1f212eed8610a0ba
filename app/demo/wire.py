"""What passes between the host and a model: Anthropic Messages requests and their streamed replies."""

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dsh_ebb.domain.base.frozen import Json

OVERHEAD = 4
"""What the host adds to its estimate for each message and each block."""


def estimate(text: str) -> int:
    """The host's price for a text: a token for every four UTF-16 units."""
    units = len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
    return -(-units // 4)


def compact(value: object) -> str:
    """JSON as JavaScript writes it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    calls: Sequence[Call] = ()


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply. The host retries 429 and 5xx, with a delay."""

    message: str
    status: int = 400


@dataclass
class Request:
    """One request. Times are `perf_counter` readings, so a benchmark can leave out the model's share."""

    session: str
    arrived: float
    raw: bytes = field(repr=False)
    answered: float | None = None

    @cached_property
    def body(self) -> Json:
        body: Json = json.loads(self.raw)
        return body

    @property
    def messages(self) -> list[Json]:
        return list(self.body["messages"])

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def tools(self) -> list[Json]:
        return list(self.body.get("tools", ()))

    @property
    def tool_names(self) -> list[str]:
        return [tool["name"] for tool in self.tools]

    @cached_property
    def text(self) -> str:
        """The text blocks and tool results of every message, without reasoning or tool arguments."""
        return "\n".join(_text(message["content"]) for message in self.messages)

    @cached_property
    def results(self) -> list[str]:
        """The text of each tool result, oldest first."""
        return [_text([block]) for message in self.messages for block in _of_type(message, "tool_result")]

    @property
    def last_result(self) -> str:
        return self.results[-1] if self.results else ""

    @cached_property
    def tokens(self) -> int:
        """The size of the prompt, the tools and the messages, priced as the host prices them."""
        preamble = estimate(self.system) + estimate(compact(self.tools)) + 2 * OVERHEAD
        return preamble + sum(map(_message_price, self.messages))

    def unpaired(self) -> set[str]:
        """Ids of calls that the next message does not answer, and of results that answer nothing."""
        unpaired: set[str] = set()
        waiting: set[str] = set()
        for message in self.messages:
            unpaired |= waiting ^ {block["tool_use_id"] for block in _of_type(message, "tool_result")}
            waiting = {block["id"] for block in _of_type(message, "tool_use")}
        return unpaired | waiting


def stream(reply: Reply, input_tokens: int, cached_tokens: int) -> bytes:
    """The whole response to a request of `input_tokens`, of which `cached_tokens` hit the cache."""
    usage = {"input_tokens": input_tokens - cached_tokens, "cache_read_input_tokens": cached_tokens}
    events: list[Json] = [{"type": "message_start", "message": {"role": "assistant", "usage": usage}}]
    output_tokens = OVERHEAD
    for index, (block, kind, key, text) in enumerate(_parts(reply)):
        output_tokens += estimate(block.get("name", "")) + estimate(text) + OVERHEAD
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: text}},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn"}
    events += [
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": output_tokens}},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _parts(reply: Reply) -> Iterator[tuple[Json, str, str, str]]:
    """Each block's empty opening, then the type, key and text of the one delta that fills it."""
    if reply.reasoning:
        block = {"type": "thinking", "thinking": "", "signature": uuid.uuid4().hex}
        yield block, "thinking_delta", "thinking", reply.reasoning
    if reply.text:
        yield {"type": "text", "text": ""}, "text_delta", "text", reply.text
    for call in reply.calls:
        use = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex[:12]}", "name": call.name, "input": {}}
        yield use, "input_json_delta", "partial_json", compact(call.arguments)


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _of_type(message: Json, kind: str) -> list[Json]:
    return [block for block in _blocks(message["content"]) if block["type"] == kind]


def _text(content: str | list[Json]) -> str:
    return "\n".join(
        block["text"] if block["type"] == "text" else _text(block.get("content", ""))
        for block in _blocks(content)
        if block["type"] in ("text", "tool_result")
    )


def _message_price(message: Json) -> int:
    blocks = _blocks(message["content"])
    # The host merges neighbouring user and tool messages on the wire, but prices them one by one.
    merged = len(blocks) if message["role"] == "user" else 1
    return merged * OVERHEAD + sum(_block_price(block) + OVERHEAD for block in blocks)


def _block_price(block: Json) -> int:
    match block["type"]:
        case "thinking":
            return estimate(block["thinking"])
        case "tool_use":
            return estimate(block["name"]) + estimate(compact(block["input"]))
        case _:
            return estimate(_text([block]))
