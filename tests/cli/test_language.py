"""Headings follow `--language` or the locale. What programs read is the same in every language."""

from pathlib import Path

import pytest

from dsh_ebb import EbbError, write_report
from tests.cli.test_reading import run

LOG = Path(__file__).parents[1] / "stored" / "v2" / "shakes.jsonl.zstd"
CHINESE_SYSTEM = {"LC_ALL": "", "LC_MESSAGES": "", "LANG": "zh_CN.UTF-8"}
HEADINGS = {
    "show": "系统消息",
    "removed": "轮次",
    "map": "个事件",
    "preview": "保留不动的内容",
    "verify": "正常",
    "cost": "输入费用",
    "audit": "执行者",
}


@pytest.fixture(autouse=True)
def _empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))


@pytest.mark.parametrize("command", HEADINGS)
def test_the_option_gives_chinese_headings_and_the_same_json(command):
    assert HEADINGS[command] in run(command, LOG, "--language", "zh").stdout.decode()
    assert run(command, LOG, "--json", "--language", "zh").stdout == run(command, LOG, "--json").stdout


def test_the_locale_decides_unless_the_option_does_and_csv_stays_as_it_is():
    assert "没有会话" in run("sessions", **CHINESE_SYSTEM).stdout.decode()
    assert HEADINGS["audit"] in run("audit", LOG, **CHINESE_SYSTEM).stdout.decode()
    assert run("audit", LOG, "--language", "en", **CHINESE_SYSTEM).stdout == run("audit", LOG).stdout
    assert run("audit", LOG, "--csv", **CHINESE_SYSTEM).stdout == run("audit", LOG, "--csv").stdout


def test_the_report_comes_in_chinese_from_python_and_from_the_command(tmp_path):
    from_python, from_command = tmp_path / "a.html", tmp_path / "b.html"
    write_report(LOG, from_python, language="zh")
    run("report", LOG, "--output", from_command, "--language", "zh")
    page = from_python.read_text("utf-8")
    assert page == from_command.read_text("utf-8")
    assert all(words in page for words in ('<html lang="zh">', "操作记录", "深度收起", "工具参数"))
    assert not any(words in page for words in ("History", "Deep shake", "tool arguments"))


def test_an_unknown_language_is_refused_by_name(tmp_path):
    assert b"'fr' is not a language" in run("show", LOG, "--language", "fr", code=2).stderr
    with pytest.raises(EbbError, match="'fr' is not a language of dsh-ebb"):
        write_report(LOG, tmp_path / "report.html", language="fr")
    assert not (tmp_path / "report.html").exists()
