import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_ebb.domain.shake.scanner import scan

fuzz = settings(max_examples=200, derandomize=True, database=None, deadline=None)

FENCE = "```py\nx = 1\n```"
XML = "<doc>\nbody\n</doc>"

BLOCKS = {
    "fence": FENCE,
    "empty fence": "```\n```",
    "longer fence around shorter ones": f"````\n```\n~~~~\n{XML}\n`````  ",
    "indented tildes": "  ~~~\nx\n\t~~~~\t",
    "tildes with backticks after them": "~~~ `x`\ny\n~~~",
    "fence around XML": f"```\n{XML}\n```",
    "fence around literal openers": "```\n<!--\n<![CDATA[\n```",
    "fence around a quoted fence": "```\n> ```\n> ```\n```",
    "CRLF fence": "```\r\nx\r\n```\r",
    "fence in a bullet": "- ```sh\n  ls\n\n  ```",
    "fence in a numbered item": "12. ```sh\n    ls\n    ```",
    "fence in a quote": "> ```\n> x\n>\n> ```",
    "fence in a nested quote": "> > ~~~\n> > > ~~~\n>> ~~~\r",
    "fence in a quoted bullet": "> - ```\n>   x\n>   ```",
    "XML": XML,
    "XML around a fence": f"<doc>\n{FENCE}\n</doc>",
    "XML around a fence with its closer": "<doc>\n```\n</doc>\n```\n</doc>",
    "nested XML": "<a>\n<a>\n<b>\n</b>\n</a>\n</a>",
    "CRLF XML": "<doc>\r\nbody\r\n</doc>\r",
    "digit in a name": "<h1>\nx\n</h1>",
    "qualified name": "<xsl:For-Each.v2>\nx\n</xsl:For-Each.v2>",
    "Chinese name": "<文档>\nx\n</文档>",
    "attributes": """<a href="x>y" title='>/'>\nx\n</a>""",
    "indented closer": "<a>\nx\n  </a>",
    "self-closing children": "<p>\n<br />\n<br/>\n<br>\n</p>",
    "void name as an element": "<input>\n<b>\n</b>\n</input>",
    "pretty-printed": "<a>\n  <b>\n    <a>\n      <c>x</c>\n      <a />\n    </a>\n  </b>\n</a>",
    "children beside text": '<a>\n  <p>one\n  </p>\n  <q>\n  two</q>\n  <r\n    k="v">\n  </r>\n</a>',
    "one-line literals": "<a>\n<!-- </a> --> <![CDATA[</a>]]>\n</a>",
    "comment over lines": "<a>\n  <!--\n</a>\n```\n-->  \n</a>",
    "CDATA over lines": "<a>\n<![CDATA[\n<!--\n</a>\n]]>\n</a>",
    "astral, combining and lone code points": "```\n😀𠀀e\u0301\ud83d\n```",
}

PROSE = {
    "words": "Some words: 😀𠀀e\u0301\ud83d.",
    "blank line": "",
    "short runs": "``\nx\n``\n~~\nx\n~~",
    "backticks in mid-line": "see ```\nx\nand ```",
    "inline code at line start": "```x``` is inline",
    "other line separators": "a\u2028```\x85x\r```",
    "self-closing tags": "<br />\n<br/>",
    "void tags": '<br>\n<img src="x">',
    "stray closer": "</other>",
    "one-line element": "<b>x</b>",
    "indented placeholder": "  <path>",
    "autolink": "<https://example.com>",
    "comment opener mentioned": "A comment starts with <!-- in HTML.",
    "comment opener as inline code": "`<!--` starts a comment.",
    "CDATA opener mentioned": "Wrap it in <![CDATA[ first.",
    "blocks in a comment": f"<!--\n{FENCE}\n{XML}\n-->",
    "blocks in CDATA": f"<![CDATA[\n{FENCE}\n{XML}\n]]>",
    "blocks in a comment after text": f"note <!--\n{FENCE}\n{XML}\n--> done",
    "closer that overlaps its opener": f"<!-->\n{FENCE}\n-->",
    "quoted fence that outlives its quote": "> ```\n> x\nback to prose",
}


def found(text):
    return [text[start:end] for start, end in scan(text)]


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)
def test_a_closed_block_is_found_whole_and_hides_nothing_after_it(block):
    assert scan(block) == [(0, len(block))]
    assert found(f"before\n{block}\nafter\n{XML}\n") == [block, XML]


@pytest.mark.parametrize("prose", PROSE.values(), ids=PROSE)
def test_prose_is_no_block_and_hides_nothing_after_it(prose):
    assert found(f"{prose}\n{FENCE}\n{XML}") == [FENCE, XML]


@pytest.mark.parametrize("closer", ["```", "~~~~", "```` text", "text ````", "- ````"])
def test_a_fence_without_its_own_closer_hides_the_rest(closer):
    assert scan(f"````\nx\n{closer}\n{XML}") == []


@pytest.mark.parametrize("opener", ["<!--", "  <!-- note", "<![CDATA[", "<!-- a --> <!--"])
def test_an_unclosed_literal_that_opens_a_line_hides_the_rest(opener):
    assert scan(f"<a>\n{opener}\n</a>\n{FENCE}\n{XML}") == []


@pytest.mark.parametrize("code", ["<!-- a comment -->", "A --> B", "A-->B"])
def test_a_mentioned_opener_does_not_pair_with_a_closer_in_later_code(code):
    fence = f"```\n{code}\n```"
    assert found(f"Type <!-- first.\n{fence}\nprose\n{FENCE}") == [fence, FENCE]


@pytest.mark.parametrize(
    "broken",
    [
        "<a>\n<b>\n</a>\n</b>\n</a>",
        "<a>\n</b>\n</a>",
        "<a>\n  </b>\n</a>",
        "<a>\n<b><!--\n-->\n</a>",
        "<a>\n<!--\n--></b>\n</a>",
        "<a>\n<b><![CDATA[\n</a>\nx]]></b>\n</a>",
    ],
)
def test_broken_xml_is_skipped_and_later_blocks_are_found(broken):
    assert found(f"{broken}\n{XML}\n{FENCE}") == [XML, FENCE]


def test_a_closed_child_of_an_unclosed_parent_is_no_block():
    assert scan(f"<parent>\n{XML}") == []


@pytest.mark.parametrize("ending", ["", "\n</b>\n</a>"])
def test_a_fence_in_unclosed_or_broken_xml_stands_alone(ending):
    assert found(f"<a>\n{FENCE}{ending}") == [FENCE]


def test_offsets_count_code_points():
    assert scan("😀\ud83d\n```\n𠀀\n```\n") == [(3, 12)]


@fuzz
@given(st.lists(st.sampled_from([*BLOCKS.values(), *PROSE.values()]), max_size=8))
def test_any_mix_of_blocks_and_prose_yields_exactly_its_blocks(parts):
    # A mentioned opener and a later closer of its kind are, to any reader, a literal.
    parts = [part for part in parts if not part.endswith(("in HTML.", "first."))]
    assert found("\n".join(parts)) == [part for part in parts if part in BLOCKS.values()]


FRAGMENTS = ["\n", "\n```", "\n~~~", "\n> ```", "\n<a>", "\n</a>", "\n  <b>", "\n</b>", "<!--", "-->"]
FRAGMENTS += ["<![CDATA[", "]]>", "`", " ", "\r", "- ", "<", ">", '"', "x", "\ud83d"]


@fuzz
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=10, max_size=60).map("".join))
def test_spans_are_ordered_whole_lines_that_are_blocks_on_their_own(text):
    previous_end = -1
    for start, end in scan(text):
        assert previous_end < start < end
        assert f"\n{text}\n"[start] == f"{text}\n"[end] == "\n"
        assert scan(text[start:end]) == [(0, end - start)]
        previous_end = end
