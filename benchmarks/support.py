"""What the benchmarks share: options, a clock, hosts in a scratch folder, and Markdown tables."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dsh_ebb import sdk_patch
from dsh_ebb.domain.base.frozen import Json
from tests.testbed import Host, HostError, ScriptedModel, generate
from tests.testbed.host import ToolResult
from tests.testbed.synthetic import dense

QUERIES = {
    "a miss": "nonesuch",
    "a common word": "the",
    "two Chinese characters": "缓存",
    "ranked words": "why does the parse_config test fail after a timeout",
    "ranked Chinese": "为什么缓存的测试失败了",
}
_UNITS = {"M": 1_000_000, "k": 1000}


def token_count(text: str) -> int:
    return int(float(text[:-1]) * _UNITS[text[-1]]) if text[-1:] in _UNITS else int(text)


def size_label(tokens: int) -> str:
    return next((f"{tokens / unit:g}{name}" for name, unit in _UNITS.items() if tokens >= unit), str(tokens))


def options(description: str | None, sizes: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = [token_count(size) for size in sizes.split()]
    parser.add_argument("--sizes", nargs="+", type=token_count, default=default, help=f"default: {sizes}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chinese", type=float, default=0.1, help="share of the prose that is Chinese")
    parser.add_argument("--dense", action="store_true", help="Chinese and emoji in most lines, and no bulk")
    return parser


def users_environment() -> dict[str, str]:
    """For a timed command. A user's Python keeps its bytecode."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def seconds(work: Callable[..., object], *args: object) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


class Bench:
    """Hosts for sessions of about `size` tokens, in a window so wide that the host never compacts."""

    def __init__(self, size: int, stack: ExitStack) -> None:
        self.window = max(1_000_000, 4 * size)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dsh-ebb-bench-")))
        self._stack = stack

    def session(self, size: int, args: argparse.Namespace) -> list[Json]:
        reserve = self.window // 12
        rows = generate(size, args.seed, window=self.window, max_tokens=reserve, chinese=args.chinese)
        return dense(rows) if args.dense else rows

    def host(self, profile: str, *, plugin: bool, **config: object) -> Host:
        """The hosts share a workspace, so that their prompts differ only by the plugin."""
        home = Path(tempfile.mkdtemp(dir=self.folder))
        model = self._stack.enter_context(ScriptedModel(keep=8))
        patches = (
            [sdk_patch({"language": "en"} | config, wake=True, folder=home / "plugin")] if plugin else []
        )
        cwd = self.folder / "workspace"
        host = Host(home, model, profile, patches=patches, window=self.window, cwd=cwd, timeout=300)
        return self._stack.enter_context(host)


@contextmanager
def bench_for(size: int) -> Iterator[Bench]:
    with ExitStack() as stack:
        yield Bench(size, stack)


# A refusal is quick, so timing one would flatter the product. These three raise instead.


def command(host: Host, session: str, line: str) -> None:
    result = host.command(session, line)
    if result.kind != "success":
        raise HostError(f"{line} failed: {result.text}")


def tool(host: Host, session: str, name: str, **arguments: object) -> ToolResult:
    result = host.tool(session, name, arguments)
    if result.is_error:
        raise HostError(f"{name} failed: {result.text}")
    return result


def prompt(host: Host, session: str) -> float:
    """Take a turn, and return the seconds until its first request reached the model."""
    host.model.requests.clear()
    started = time.perf_counter()
    turn = host.prompt(session, "Carry on.")
    if turn.finish_reason != "completed" or host.model.summaries:
        raise HostError(f"The turn failed, or the host compacted it: {turn}")
    return host.model.requests[0].arrived - started


def first_request_tokens(host: Host) -> int:
    prompt(host, "empty")
    return host.model.requests[0].tokens


def duration(elapsed: float) -> str:
    return f"{elapsed * 1000:,.{1 if elapsed < 0.1 else 0}f} ms"


def against(elapsed: float, baseline: float) -> str:
    ratio = elapsed / baseline
    return f"{ratio:.{3 if ratio < 0.1 else 2}f}x ({duration(elapsed)})"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = "") -> None:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    print(f"### {title}", "\n".join(lines), *filter(None, [note]), sep="\n\n", end="\n\n", flush=True)


def print_by_size(title: str, columns: dict[int, dict[str, str]], last: tuple[str, dict[str, str]]) -> None:
    """A column for each size, then `last`: a heading and its cells, by row name as in `columns`."""
    heading, cells = last
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = ([name, *(column.get(name, "") for column in (*columns.values(), cells))] for name in names)
    print_table(title, ["", *map(size_label, columns), heading], rows)
