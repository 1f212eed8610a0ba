from codecs import BOM_UTF8

import pytest

from dsh_ebb.api.failures import explained
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.profile.patch import PatchFile
from dsh_ebb.infra.dsh.profile.yaml import plain
from tests.setup.profiles import write

THEIRS = """\
# 我的设置
- id: llm-deepseek   # aligned on purpose
  config: {apiKeyEnv: 'MY_KEY',   retries: 0x10}

-
  id: tool-web
  disabled: !!js >-
    process.env.OFFLINE
    === '1'
  config:
      hosts:
      - a
      note: |
        - id: dsh-ebb
        # text, not a comment
"""
OURS = "- id: dsh-ebb\n  config:\n    auto: true\n"
OUR_PATCH = {"id": "dsh-ebb", "config": {"auto": True}}

SAVED_AS = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gbk comment": lambda text: text.encode("gbk"),
    "indented": lambda text: "".join(f"  {line}" for line in text.splitlines(keepends=True)).encode(),
    "document marker": lambda text: f"---\n{text}".encode(),
}


@pytest.fixture
def read(tmp_path):
    return lambda content: PatchFile(write(tmp_path / "cordis.patch.yml", content))


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_adding_a_patch_keeps_every_other_byte(read, save):
    file = read(save(THEIRS))
    file.patches.append(OUR_PATCH)
    assert file.render() == save(THEIRS + OURS)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_removing_a_patch_keeps_the_comment_of_the_next(read, save):
    file = read(save(OURS + THEIRS))
    file.remove_rows("dsh-ebb")
    assert file.render() == save(THEIRS)


def test_a_changed_patch_keeps_its_comments_and_expressions(read):
    before = "- id: a  # why\n  config:\n    key: !!js process.env.KEY\n"
    file = read(f"{before}\n# next\n- id: b")
    file.patches[0]["disabled"] = True
    assert file.render().decode() == f"{before}  disabled: true\n\n# next\n- id: b\n"


def test_an_empty_list_comes_back_as_it_was(read):
    file = read("# heading\n[]\n")
    file.patches.append(OUR_PATCH)
    file = read(file.render())
    file.remove_rows("dsh-ebb")
    assert file.render() == b"# heading\n[]\n"


def test_a_file_written_as_json_takes_a_patch(read):
    file = read('[\n  {"id": "a", "config": {"n": 1}}\n]')
    file.patches.append(OUR_PATCH)
    assert plain(read(file.render()).patches) == [{"id": "a", "config": {"n": 1}}, OUR_PATCH]


def test_removing_a_row_leaves_those_inserted_with_it(read):
    file = read("- insert:\n    - {id: dsh-ebb, name: x}\n    - {id: b, name: y}\n")
    file.remove_rows("dsh-ebb")
    assert file.render() == b"- insert:\n    - {id: b, name: y}\n"


def test_an_edit_that_would_break_an_alias_is_refused(read):
    file = read("- id: dsh-ebb\n  config: &shared {auto: true}\n- id: b\n  config: *shared\n")
    file.remove_rows("dsh-ebb")
    with pytest.raises(RefusedError, match="cannot be edited safely"), explained():
        file.render()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("- id: a\n\tconfig: {}\n", "not valid YAML at line 2"),
        (OURS.encode("utf-16"), "save it as UTF-8"),
        ("# nothing\n", r"write \[\] for none"),
        ("id: a\n", "must be a list"),
        ("- insert: dsh-shake\n", "must be a list"),
    ],
)
def test_a_file_that_dsh_would_refuse_is_refused_with_the_cause(read, content, complaint):
    with pytest.raises(RefusedError, match=complaint), explained():
        read(content)
