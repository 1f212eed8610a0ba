"""Seeded text that looks like a coding session's: prose, source code and terminal output."""

from collections.abc import Callable
from random import Random

NOUNS = "buffer cache client config cursor handler index parser queue request router schema token worker"
VERBS = "build check close decode flush load merge parse render resolve retry validate"
SENTENCES = (
    "The {noun} is created before the {other}, so {name} may see a stale value.",
    "Let me look at how {name} is used in {path}.",
    "Wait, that would {verb} the {noun} twice when the {other} is empty.",
    "The failure at line {number} suggests that we never {verb} the {noun}.",
    "It is simpler to {verb} each {noun} first and leave the {other} alone.",
    "I should run the tests for `{name}` before touching {path}.\n",
)
CHINESE_SENTENCES = (
    "先看一下 {path} 里的实现，再决定要不要修改。",
    "第 {number} 行的报错说明缓存没有及时更新，需要重新检查调用顺序。",
    "这里的 {name} 在并发时会重复执行，应该先加锁再写入。🤔",
    "测试已经通过 ✅，接下来处理配置文件和边界情况。🚀\n",
)
CODE = (
    "def {name}({noun}, {other}=None):",
    "    if {noun}.size > {number} and not {other}.closed:",
    '        raise ValueError("cannot {verb} the {noun}")',
    "    {noun} = self.{name}({other}, limit={number})",
    "    # The {other} must {verb} before the {noun} does.",
    "    return [{name}(item) for item in {noun}.items]",
)
OUTPUT = (
    "{path}::test_{name} PASSED [{number} ms]",
    "{path}:{number}: warning: unused {noun} in {name}",
    '  File "{path}", line {number}, in {name}',
    "INFO {noun}.{other}: {verb} finished after {number} attempts",
)
POOL = 2000
"""Lines of each kind. Drawing from a pool is what lets ten million tokens take seconds."""


class Corpus:
    """Each method gives whole lines or sentences that come to about `size` characters."""

    def __init__(self, random: Random, chinese: float) -> None:
        self._random = random
        self._chinese = chinese
        self.english = self._pool(SENTENCES, " ")
        self.chinese = self._pool(CHINESE_SENTENCES, "")
        self.code = self._pool(CODE, "\n")
        self.output = self._pool(OUTPUT, "\n")

    def prose(self, size: float) -> str:
        return (self.chinese if self._random.random() < self._chinese else self.english)(size)

    def name(self) -> str:
        return f"{self._word(VERBS)}_{self._word(NOUNS)}"

    def path(self) -> str:
        return f"src/{self._word(NOUNS)}/{self.name()}.py"

    def _word(self, words: str) -> str:
        return self._random.choice(words.split())

    def _pool(self, templates: tuple[str, ...], separator: str) -> Callable[[float], str]:
        lines = [
            template.format(
                noun=self._word(NOUNS),
                other=self._word(NOUNS),
                verb=self._word(VERBS),
                name=self.name(),
                path=self.path(),
                number=self._random.randrange(1, 1000),
            )
            for template in self._random.choices(templates, k=POOL)
        ]
        mean = sum(map(len, lines)) / POOL + len(separator)
        return lambda size: separator.join(self._random.choices(lines, k=max(1, round(size / mean))))
