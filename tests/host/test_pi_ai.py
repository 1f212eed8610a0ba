"""The host's second provider adapter, `llm-pi-ai`, speaking Anthropic Messages to the scripted model."""

import pytest

from dsh_ebb.domain.conversation.calls import OUR_TOOLS
from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.tiers import key, layout
from tests.testbed import OVERFLOW, Reply, emit, filler


@pytest.fixture
def chat(start):
    lab = start({"auto": True, "protectedTokens": 2000}, profile="sdk", provider="custom")
    model = {"id": "deepseek-v4-flash", "contextWindow": 64_000, "maxTokens": 4000}
    route = {"api": "anthropic-messages", "baseURL": lab.model.url, "apiKeyEnv": "DEEPSEEK_API_KEY"}
    providers = {"custom": route | {"models": [model]}}
    lab.host.patches.append({"id": "llm-pi-ai", "config": {"providers": providers}})
    lab.host.restart()
    return lab.chat()


def take_turn(chat, *replies):
    """This adapter does not name the session in its requests."""
    chat.model.queue(*replies)
    turn = chat.host.prompt(chat.id, "Go on.")
    assert turn.finish_reason == "completed", turn.error
    return chat.model.requests[-1]


def step(number):
    return Reply(reasoning=f"Thought {number}.", calls=[emit(12_000, seed=number)])


def test_an_overflow_in_mid_turn_is_relieved_and_the_kept_reasoning_stays_signed(chat):
    request = take_turn(chat, *map(step, range(6)), OVERFLOW)

    assert [(done.kind, done.reason) for done in chat.stored().operations] == [("deep-shake", "overflow")]
    assert chat.model.summaries == []
    assert filler(12_000, 0) not in request.text
    kept = [message["content"][0] for message in request.messages if message["role"] == "assistant"]
    assert [block["thinking"] for block in kept if block["signature"]] == ["Thought 5."]
    reasoning, call = map(chat.read, REF.findall(request.text)[:2])
    assert reasoning == "Thought 0."
    assert filler(12_000, 0) in call


def test_compress_works_and_our_gauge_agrees_with_the_hosts_meter(chat):
    for number in range(5):
        take_turn(chat, step(number))
    request = take_turn(chat, calling("context_map"), calling("compress", l0=key("T1")))

    assert layout(chat) == [(1, "T1")]
    assert set(request.tool_names) >= OUR_TOOLS
    assert "The assistant called compress" in request.text
    gauge = chat.stored().map().usage
    assert (gauge.window, gauge.used) == (64_000, chat.host.surface(chat.id).total_tokens)
