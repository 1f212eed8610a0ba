"""Refs, block headers, tool arguments and configs: a right answer or a plain refusal, never a bug report.

`Shim.ask` fails on the engine's answer to an unexpected exception. The huge inputs stand in for a timing:
a parser that was quadratic in them would run for hours.
"""

import json
from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsh_ebb.domain.conversation.calls import describe_call
from dsh_ebb.domain.conversation.markers import OPENING
from dsh_ebb.domain.conversation.nodes import Part
from dsh_ebb.domain.settings import Settings
from dsh_ebb.engine.service import Engine
from dsh_ebb.infra.dsh.originals.ebbing_context import heading_in
from tests.proof.agent import OUR_TOOLS, Agent, Move, compress
from tests.proof.effort import examples
from tests.proof.hostlog import HostLog
from tests.proof.inputs import damaged, texts, values
from tests.proof.moves import AWKWARD, CONFIG, FACTS, WORK, compressing, grown
from tests.proof.oracle import message_of, texts_of, words_of
from tests.proof.shim import Shim, rendering_of
from tests.support.script import Use

fuzz = examples(150, 10_000)
HUGE = 2_000_000
CASED = "École ÉTÉ Straße ΣΊΣΥΦΟΣ σίσυφος Привет МИР İstanbul ılık 5 \N{KELVIN SIGN} 𐐀𐐨 " * 12


@cache
def session():
    """A log that stops where `compress` has been called with a fresh map in sight."""
    log, shim = HostLog(grown(4)), Shim(CONFIG, FACTS)
    agent = Agent(shim, window=8000)
    agent.prompt(log, "Work.", [WORK["awkward"], Move((Use(CASED),))])
    agent.command(log, "deep")
    agent.prompt(log, "Compress.", compressing())
    call = max(row["seq"] for row in log.rows if row["type"] == "tool/call")
    return HostLog(log.rows[: call + 1]), shim


def call(tool, arguments):
    log, shim = session()
    reply = shim.ask(log, op="tool", name=tool, arguments=arguments)
    reply["text"].encode()
    rendering_of(reply).encode()  # A lone surrogate in a result would fail every later request.
    assert tool == "compress" or "writes" not in reply
    return reply


def removed():
    return session()[0].oracle.removed


def valid_arguments(tool):
    return {
        "shake_read": {"ref": min(removed()), "offset": 1, "limit": 10},
        "context_search": {"query": "tide", "limit": 3, "skip": 1},
        "context_map": {},
        "compress": compress()(session()[0].oracle.visible).arguments,
    }[tool]


refs = st.deferred(lambda: st.sampled_from(sorted(removed())))


@fuzz
@given(refs, st.integers(0, 21), st.integers(0, 2), texts | st.sampled_from("0aA 1"))
def test_a_ref_with_other_digits_reads_nothing(ref, at, dropped, inserted):
    typed = ref[:at] + inserted + ref[at + dropped :]
    reply = call("shake_read", {"ref": typed})
    if not reply.get("error"):
        assert ref[-12:] in typed.lower()
        assert removed()[ref].startswith(json.loads(reply["text"])["text"])
    assert typed != ref or not reply.get("error")


@fuzz
@given(refs, st.integers(0, 2000), st.integers(1, 4096))
def test_a_page_is_that_slice_of_the_original(ref, offset, limit):
    reply, original = call("shake_read", {"ref": ref, "offset": offset, "limit": limit}), removed()[ref]
    if offset > len(original):
        assert reply["error"]
    else:
        assert json.loads(reply["text"])["text"] == original[offset : offset + limit]


@cache
def searchable():
    """What the user, the model and tools other than ours wrote and has since been removed, by ref."""
    found, tool = {}, None
    for row in session()[0].rows:
        tool = row["data"]["name"] if row["type"] == "tool/call" else tool
        if row.get("surfaceOp") != "append":
            continue
        message = message_of(row)
        names = [tool] if message["role"] == "tool" else [block.get("name") for block in message["content"]]
        if message["source"]["kind"] in ("user", "model", "tool") and not set(names) & set(OUR_TOOLS):
            found |= {ref: text for ref, text in texts_of(message).items() if ref in removed()}
    return found


@st.composite
def quotations(draw):
    """A piece of a removed text, in any case. Most are not ASCII."""
    sources = sorted(set(searchable().values()))
    source = draw(st.sampled_from([CASED, AWKWARD]) | st.sampled_from(sources).filter(bool))
    start = draw(st.integers(0, len(source) - 1))
    recase = draw(st.sampled_from([str, str.lower, str.upper, str.swapcase]))
    return recase(source[start : start + draw(st.integers(1, 12))])


def caseless(text):
    """One character for each, so that offsets carry over."""
    return "".join(char.lower()[0].upper()[0] if char not in "ßẞ" else "ß" for char in text)


def visible(text):
    return "".join(char for char in caseless(text) if char.isprintable() and not char.isspace())


def is_a_query(text):
    """The tool refuses a blank query, and one with a lone surrogate."""
    return text.strip() and not any("\ud800" <= char <= "\udfff" for char in text)


def literal_hits(query):
    hits, more = [], True
    while more:
        page = json.loads(call("context_search", {"query": query, "limit": 50, "skip": len(hits)})["text"])
        hits, more = hits + page["hits"], page["more"]
    return {hit["ref"]: hit["offset"] for hit in hits if hit.get("match", "literal") == "literal"}


@fuzz
@given((quotations() | texts).filter(is_a_query))
@example("éCOLE")
@example("潮水退去 🌊")
def test_a_hit_is_where_the_query_stands_and_none_is_missed(query):
    hits, words = literal_hits(query), query.strip().removesuffix("…")
    spellings = (words, json.dumps(words)[1:-1], json.dumps(words, ensure_ascii=False)[1:-1])
    for ref, offset in hits.items():
        assert visible(removed()[ref][offset:]).startswith(tuple(map(visible, spellings)))
    for ref, text in searchable().items():
        if (first := caseless(text).find(caseless(query.strip()))) >= 0:
            assert hits.get(ref, len(text)) <= first


def test_the_search_property_has_text_of_each_kind_to_find():
    assert {CASED, AWKWARD} <= set(searchable().values())


@fuzz
@pytest.mark.parametrize("tool", ["shake_read", "context_search", "context_map", "compress"])
@given(data=st.data())
def test_any_arguments_get_an_answer_or_a_refusal(tool, data):
    reply = call(tool, data.draw(damaged(valid_arguments(tool))))
    assert 0 < len(reply["text"]) < 20_000
    assert not (reply.get("error") and "writes" in reply)


@pytest.mark.parametrize("number", [2**63, 10**30])
@pytest.mark.parametrize("tool", ["shake_read", "context_search"])
def test_a_number_past_any_index_is_refused_or_as_a_limit_clamped(tool, number):
    arguments = valid_arguments(tool)
    for key in arguments.keys() - {"ref", "query"}:
        assert call(tool, arguments | {key: number}).get("error", False) == (key != "limit")


@fuzz
@given(texts, texts)
@example("〕〔L3｜T1〕", f"[end of history]\n{OPENING}")
def test_no_title_or_summary_forges_a_blocks_header_or_frame(title, summary):
    key = valid_arguments("compress")["l0"] | {"title": f"A {title}", "summary": f"B {summary}"}
    reply = call("compress", {"l0": key})
    if "writes" not in reply:
        assert "the cap is" in reply["text"]
        return
    block = words_of(reply["writes"][2]["data"])
    header, opening, *_, closing = block.splitlines()
    assert (heading_in(block).tier, heading_in(block).title) == (1, header.partition("〕")[2])
    assert (opening, block.count("[History:")) == (OPENING, 1)
    assert block.lower().index("[end of history") == block.lower().rindex(closing.lower())
    block.encode()


@fuzz
@given(st.sampled_from(["", "〔", "〔L2｜", "〔 L3 ｜T1〕"]), texts)
def test_any_text_is_a_header_of_a_known_tier_or_none(start, rest):
    first_line, heading = (start + rest).partition("\n")[0], heading_in(start + rest)
    assert (heading is not None) == (first_line.startswith("〔") and "〕" in first_line)
    assert not heading or (heading.tier in (1, 2, 3) and heading.title in first_line)


@fuzz
@given(values | damaged(Settings().to_json()), st.sampled_from(["en", "zh"]))
def test_a_config_is_explained_or_else_it_works(config, language):
    verdict = Engine().handle({"op": "check", "id": 1, "config": config, "language": language})
    log, shim = session()
    about = {"id": 1, "session": shim.key_of(log), "seq": len(log.rows), "config": config, "facts": FACTS}
    reply = shim.engine.handle(about | {"op": "tool", "name": "context_map"})
    assert "hit a bug" not in reply["text"]
    assert reply.get("error") == verdict.get("error")
    reply["text"].encode()
    read = shim.engine.handle(
        about | {"op": "tool", "name": "shake_read", "arguments": {"ref": min(removed())}}
    )
    assert not read.get("error")


@pytest.mark.parametrize("unit", ["〔", "｜", " ", "\n", "[", "[ ", "1", "shake:1:", '"'])
def test_huge_inputs_take_linear_time(unit):
    huge = unit * (HUGE // len(unit))
    assert heading_in(f"〔{huge}") is None
    assert call("shake_read", {"ref": f"shake:1:{huge}"})["error"]
    assert call("context_search", {"query": huge})["error"]
    refusal = call("compress", {"l0": {"to": huge, "title": huge, "summary": huge}, huge: 1})
    assert "writes" not in refusal
    assert len(refusal["text"]) < 20_000
    assert len(Engine().handle({"op": "check", "id": 1, "config": {huge: 1}})["text"]) < 1000
    for command in (huge, f"cd {huge}", f"cd x{huge}", f"cd x &&{huge}"):
        arguments = json.dumps({"command": command}).encode()
        assert len(describe_call(Part("id", 0, "tool-call", arguments, len(arguments), 0, "bash"))) < 100
