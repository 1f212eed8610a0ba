"""What an overflow's message teaches."""

import pytest

from dsh_ebb.domain.pressure.meter import Gauge
from dsh_ebb.domain.pressure.windows import lesson_of

GAUGE = Gauge(used=110_000, window=1_000_000, capacity=750_000)


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 65536 tokens. However, you requested 120000 tokens.",
        "Range of input length should be [1, 65536]",
        "prompt is too long: 120000 tokens > 65536 maximum",
        "input length and `max_tokens` exceed context limit: 100000 + 8192 > 65536",
        "The input token count (120000) exceeds the maximum number of tokens allowed (65536).",
        "Input length 120000 exceeds the maximum allowed input length of 65536 tokens",
        "The input (120000 tokens) is longer than the model's context length (65536 tokens).",
    ],
)
def test_the_lesson_is_the_limit_and_not_another_number_in_the_message(message):
    assert lesson_of(message, GAUGE, ("p", "m")).tokens == 65_536
