"""`context_search`, without a host."""

import io
import json
import re
from threading import Event

import pytest

from dsh_ebb.engine.service import Engine
from dsh_ebb.infra.stdio import serve
from dsh_ebb.services import recall
from tests.support.recall import WORKSPACE, Removed, bash, edit, lines, one_per_turn, read, removed
from tests.support.script import Use

# Literal search


def test_a_literal_hit_keeps_its_documented_fields_and_the_newest_comes_first():
    session = removed("🧾 one Needle, two NEEDLE", "no such thing", "a needle")
    newer, older = session.hits("needle")
    assert (newer["turn"], newer["match"], newer["source"]) == (3, "literal", "read src/app.py")
    assert {name: older[name] for name in ("offset", "turn", "kind", "matches", "snippet")} == {
        "offset": 6,
        "turn": 1,
        "kind": "result of read",
        "matches": 2,
        "snippet": "🧾 one Needle, two NEEDLE",
    }
    assert session.call("shake_read", ref=older["ref"], offset=6, limit=6)["text"] == "Needle"


@pytest.mark.parametrize(
    "output",
    [
        "9: if ready:\n10:     return total",
        "     9\tif ready:\n    10\t\treturn total",
        "9: if ready:\r\n10: \r\n11:   return total\r\n",
        "if   ready:\n\n\treturn total",
    ],
)
@pytest.mark.parametrize("query", ["if ready:\n    return total", "if ready: return total"])
def test_white_space_and_line_numbers_do_not_stop_a_match(output, query):
    [hit] = removed(output).hits(query)
    assert (hit["match"], hit["offset"]) == ("literal", output.index("if"))


def test_a_number_inside_a_line_does_stop_a_match():
    assert removed("retry 3: times").hits("retry times")[0]["match"] == "words"


@pytest.mark.parametrize("query", ['if ok:\n    say("好")', 'if ok: say("好")', 'say(\\"'])
def test_arguments_match_as_they_were_written_or_as_they_were_logged(query):
    found = removed(
        Use("Wrote it.", "write", {"file_path": "a.py", "content": 'if ok:\n    say("好")'})
    ).search(query)
    assert [(hit["match"], hit["kind"]) for hit in found["hits"]] == [("literal", "call write")]
    assert 'if ok:\n    say("好")' in found["shown"]


def test_a_match_deep_in_a_diff_shows_its_own_lines():
    session = removed(edit("a.py", lines(400), lines(400) + "first addition\nsecond one\n"))
    assert "+first addition\n+second one" in session.search("first addition\nsecond one")["shown"]


@pytest.mark.parametrize("query", ["ÉCOLE", "привет", "a.*b[", "\x1b[31m", "…"])
def test_any_character_is_found_as_itself(query):
    assert removed("école ПРИВЕТ a.*b[ \ud83d \x1b[31m …", "aXb").turns(query) == [1]


def test_a_query_of_control_characters_ends_on_binary_output():
    session = removed("\0" * 20_000 + "y zq")
    assert session.turns("\0 \0 \0 \0 zq") == session.turns("\0\0") == [1]


def test_a_hit_shows_whole_lines_from_several_places_with_their_numbers():
    output = lines(900).replace("row 100\n", "the port is 80\n").replace("row 800\n", "the port is 443\n")
    [hit] = removed(output).hits("port")
    assert len(hit["passages"]) == 2
    for passage in hit["passages"]:
        shown = passage["text"].split("\n")
        assert shown == output.split("\n")[passage["line"] - 1 :][: len(shown)]
        assert "the port is" in passage["text"]


@pytest.mark.parametrize("query", [{"query": "the needle"}, {"query": "needles"}, {"regex": "ne+dle"}])
def test_one_huge_line_is_cut_around_the_match(query):
    found = removed("价" * 200_000 + " the needle " + "x" * 200_000).call("context_search", **query)
    assert re.search(r"\n…价+ the needle x+…", found["shown"])
    assert len(found["shown"]) < 2300


# Ranked search

ENGLISH = [
    bash("npm run build", "src/a.ts(3,1): error TS2307: Cannot find module './config.js'\n[exit code: 2]"),
    read("pool.py", "def closeIdleConnections(pool):\n    pool.max_retry_count = 7"),
    read("notes.md", "The nightly queries were failing because the replica lagged."),
    read("config.js", "module.exports = {}"),
    *(bash(f"make {number}", f"the module is built, and the error count is {number}") for number in range(6)),
]
CHINESE = [
    "数据库连接池的上限是三十二，超过后请求会排队。",
    "支付回调偶尔重复，原因是网关在五秒内没有收到确认。",
    "我们决定把图片缓存迁移到对象存储，下周三上线。",
    "登录接口用 verifyToken 校验令牌，过期时间为两小时。",
    "日志里没有发现问题，请求的数据都正常，原因还要再查。",
]


@pytest.mark.parametrize(
    ("query", "turn"),
    [
        ("TS2307 config.js", 1),
        ("close idle connection", 2),
        ("maxRetryCount", 2),
        ("why did the query fail", 3),
        ("lagging replicas", 3),
    ],
)
def test_words_are_ranked_with_identifiers_split_and_english_stemmed(query, turn):
    best = removed(*ENGLISH).hits(query)[0]
    assert (best["turn"], best["match"]) == (turn, "words")


@pytest.mark.parametrize(
    ("query", "turn"),
    [
        ("连接池最多有多少个连接？", 1),
        ("为什么回调会重复", 2),
        ("缓存什么时候迁移", 3),
        ("token过期时间", 4),
        ("网关 确认", 2),
    ],
)
def test_chinese_is_ranked_without_spaces(query, turn):
    found = removed(*CHINESE).search(query)
    assert found["hits"][0]["turn"] == turn
    assert CHINESE[turn - 1] in found["shown"]


def test_a_ranked_result_says_so_and_names_the_words_that_are_nowhere():
    shown = removed(*ENGLISH).search("replica zeppelin")["shown"]
    assert shown.startswith(
        "No exact match, so these are the best by words. Not found: zeppelin.\n--- T3 read"
    )


def test_words_that_stand_together_only_in_an_earlier_grep_also_give_the_best_by_words():
    found = removed("the timeout of a socket is 30", bash("grep 'socket timeout'")).search("socket timeout")
    assert [hit["turn"] for hit in found["hits"]] == [2]
    assert "the timeout of a socket is 30" in found["shown"].partition("Also, by words:")[2]


# Copies, paging and hints


@pytest.mark.parametrize("query", ["limit", "limits"])
def test_copies_are_shown_once_under_the_newest(query):
    shown = removed("7: limit = 5", "1: limit = 5", "1: limit = 5").search(query)["shown"]
    assert shown.count("limit = 5") == 1
    assert re.search(r"--- T3 read src/app.py → \S+; copies in T1, T2", shown)


@pytest.mark.parametrize(
    "outputs", [("limit = 5", "limit = 6"), ("10:15 limit", "11:15 limit"), ("-5 limit", "5 limit")]
)
def test_texts_that_differ_are_no_copies(outputs):
    shown = removed(*outputs).search("limit")["shown"]
    assert set(outputs) <= set(shown.split("\n"))


@pytest.mark.parametrize(
    "query", [{"query": "apple"}, {"query": "apples"}, {"query": "ap+le", "regex": True}]
)
def test_skip_pages_through_every_hit_once(query):
    session = removed(*(f"apple {number}" for number in range(7)))
    pages = [session.call("context_search", **query, limit=3, skip=skip) for skip in (0, 3, 6, 9)]
    assert [hit["turn"] for page in pages for hit in page["hits"]] == [7, 6, 5, 4, 3, 2, 1]
    assert [page["more"] for page in pages] == [True, True, False, False]
    assert pages[1]["shown"].endswith("[More: skip=6]")
    assert "smaller skip" in pages[3]["shown"]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"query": "zeppelin"}, "Try other words"),
        ({"query": "?!"}, "Try other words"),
        ({"query": "zep+elin", "regex": True}, "without regex"),
        ({"query": "zeppelin", "turns": "T1"}, "or no filters"),
        ({"query": "apple", "source": "bash"}, "No removed text passes those filters"),
    ],
)
def test_an_empty_result_comes_with_a_hint(arguments, hint):
    found = removed("apple").call("context_search", **arguments)
    assert found["hits"] == []
    assert hint in found["hint"] == found["shown"]


# Regular expressions


@pytest.mark.parametrize(
    ("pattern", "turns"),
    [
        (r"ts\d{4}", [3]),
        ("^def ", [1]),
        ("^class |^def ", [2, 1]),
        ("(?-i)^def ", [1]),
        (r"pass$", [2]),
        (r"[^a-z ]\$\d", [3]),
        (r"[$^]5|\Q^$\E", [3]),
        ("价.表", [3]),
    ],
)
def test_a_regex_sees_lines_as_they_are_in_the_file(pattern, turns):
    session = removed(
        "1: def f():\n2:     class A", "1: class B:\r\n2:   pass\r\n", "TS2307 价格表:$5 \ud83d"
    )
    assert session.turns(pattern, regex=True) == turns


def test_a_regex_gives_offsets_in_code_points():
    assert removed("🧾价\ud83d id=42").hits(r"id=\d+", regex=True)[0]["offset"] == 4


@pytest.mark.parametrize("pattern", ["(", "[a", "a{2,1}", r"(a)\1", "(?=a)", "*", "\\", "(a{1000}){1000}"])
def test_a_bad_regex_is_refused_with_its_fault(pattern):
    refusal = removed("a").refusal("context_search", query=pattern, regex=True)
    assert re.match(r"RE2 cannot run that regular expression: \w", refusal)


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)*b", "(.*a){20}b"])
def test_a_regex_that_would_backtrack_for_ever_ends(pattern):
    assert removed("a" * 100_000 + "!").hits(pattern, regex=True) == []


@pytest.mark.parametrize("pattern", ["x*", "^", "$", r"\b", ".*", r"\C"])
def test_a_regex_that_matches_everywhere_gives_a_bounded_result(pattern):
    found = removed("价 b\n" * 5000).search(pattern, regex=True, source="result")
    assert [hit["matches"] for hit in found["hits"]] == [100]
    assert len(found["shown"]) < 2300


# Filters


@pytest.fixture(scope="module")
def mixed():
    script = one_per_turn(
        read(f"{WORKSPACE}/src/app.py", "pear 1"),
        bash("grep -n x README.md", "pear 2\n[exit code: 1]"),
        Use("pear 3", "grep", {"pattern": "x", "path": "lib\\Util.py"}),
        Use("pear 4", "read", {"file_path": "gone.py"}, error=True),
    )
    script.turn("pear 5").turn("Go.", {"think": "pear 6", "uses": [bash("ls")]}).turn("Go.", answer="pear 7")
    return Removed(script)


@pytest.mark.parametrize(
    ("source", "turns"),
    [
        ("read", [4, 1]),
        ("GREP", [3]),
        ("app.py", [1]),
        ("./src/app.py", [1]),
        ("$DIR/app.py", [1]),
        ("read …rc/app.py", [1]),
        (f"{WORKSPACE}/lib/util.py", [3]),
        ("bash grep -n x README.md", [2]),
        ("failed", [4, 2]),
        ("failed bash", [2]),
        ("error", [4]),
        ("user", [5]),
        ("prompt", [5]),
        ("thinking", [6]),
        ("assistant", [7]),
        ("user, assistant", [7, 5]),
        (["grep", "bash"], [3, 2]),
    ],
)
def test_source_takes_a_tool_a_path_a_command_a_kind_or_failed(mixed, source, turns):
    assert mixed.turns("pear", source=source) == turns
    assert sorted(mixed.turns("pears", source=source), reverse=True) == turns


@pytest.mark.parametrize(
    ("spellings", "turns"),
    [
        (["T2", "t2", "2", 2, [2], "turn 2"], [2]),
        (["T2-T4", "2–4", "T4 - T2", "2..4", "T2 to T4", "turns 2-4"], [4, 3, 2]),
        (["T6-"], [7, 6]),
        (["-T2"], [2, 1]),
        (["T1,T3", "1，3", "1 3", "T1 T3", [1, 3], ["T1", "T3"]], [3, 1]),
    ],
)
def test_turns_are_read_in_every_obvious_spelling(mixed, spellings, turns):
    assert [mixed.turns("pear", turns=spelling) for spelling in spellings] == [turns] * len(spellings)


@pytest.mark.parametrize("turns", ["last", "T", "-", "1-2-3"])
def test_other_turns_are_refused_with_an_example(mixed, turns):
    assert '"T3-T9"' in mixed.refusal("context_search", query="pear", turns=turns)


def test_ref_keeps_a_search_inside_a_text_or_a_call(mixed):
    result, call = mixed.hits("pear 2")[0]["ref"], mixed.hits("README")[0]["passageRef"]
    for ref in (result, call, f"`{result.upper()}`", result.removeprefix("shake:2:")):
        assert mixed.turns("pear", ref=ref) == mixed.turns("pears", ref=ref) == [2]
    assert "shake:2:000000000000" in mixed.refusal("context_search", query="pear", ref="shake:2:000000000000")


# Other sessions


def test_a_slow_search_does_not_hold_up_another_sessions_step(monkeypatch):
    answered, search = Event(), recall.search

    class Sink(io.BytesIO):
        def flush(self):
            answered.set()

    def search_once_something_is_answered(*arguments):
        answered.wait(timeout=20)
        return search(*arguments)

    monkeypatch.setattr(recall, "search", search_once_something_is_answered)
    rows = removed("apple").script.rows
    about = {"seq": len(rows), "config": {}, "facts": {}}
    messages = [
        *({"op": "events", "session": session, "events": rows} for session in (1, 2)),
        about
        | {"id": 1, "session": 1, "op": "tool", "name": "context_search", "arguments": {"query": "apple"}},
        about | {"id": 2, "session": 2, "op": "step"},
    ]
    engine, sink = Engine(), Sink()
    serve(
        engine.begin,
        engine.refuse,
        io.BytesIO("".join(f"{json.dumps(m)}\n" for m in messages).encode()),
        sink,
    )
    step, found = map(json.loads, sink.getvalue().splitlines())
    assert (step["id"], step.get("error"), found["id"]) == (2, None, 1)
    assert "apple" in found["rendering"]
