"""The Python end of driver.mjs, and the shapes of its answers."""

import json
import socket
from pathlib import Path
from typing import Any

from dsh_ebb.demo.wire import Call
from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.domain.base.frozen import Frozen, Json

PLUGIN = Path(__file__).with_name("driver.mjs")


class HostError(EbbError):
    """The host refused a verb, died, or did not answer in time."""


class Turn(Frozen):
    """How the last turn that followed a prompt ended. `first_seq` is the first event that it caused."""

    first_seq: int
    text: str
    finish_reason: str | None = None
    error: Json | None = None


class CommandResult(Frozen):
    """`kind` is `success` or `error`, or `unknown` if the host has no such command."""

    kind: str
    text: str = ""


def call(address_file: Path, verb: str, args: Json, timeout: float) -> Any:
    """Run one verb on a connection of its own, so that threads need no lock."""
    try:
        address = json.loads(address_file.read_bytes())
        request = {"token": address["token"], "verb": verb, "args": args}
        with socket.create_connection(("127.0.0.1", address["port"]), timeout) as connection:
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as answers:
                answer = json.load(answers)
    except (OSError, json.JSONDecodeError) as error:
        raise HostError(f"{verb}: no answer from the host ({error})") from error
    if "error" in answer:
        raise HostError(f"{verb}: {answer['error']}")
    return answer["value"]


def emit(size: int, seed: int | str = 0, **arguments: object) -> Call:
    """A call whose result is `filler(size, seed)`. The tool also knows `text`, `fail` and `delayMs`."""
    return Call("emit", {"path": f"notes/{seed}.txt", "size": size, "seed": seed, **arguments})


def filler(size: int, seed: int | str = 0) -> str:
    """`size` characters in lines that are each unique. The twin of `filler` in emit.mjs."""
    sentence = "the tide goes out and leaves its mark on the sand"
    lines = range(1, size // len(sentence) + 2)
    return "".join(f"[{seed}:{line}] {sentence}\n" for line in lines)[:size]
