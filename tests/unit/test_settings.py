import pytest

from dsh_ebb.engine.context import Config
from dsh_ebb.views.config_faults import config_faults, setting_schemas
from dsh_ebb.views.language import Language


def faults(config, language=Language.EN):
    error = Config.parse(config).error
    return config_faults(error, language) if error else []


def test_every_default_is_valid_when_spelled_out():
    config = {}
    for name, schema in setting_schemas().items():
        group, _, key = name.rpartition(".")
        (config.setdefault(group, {}) if group else config)[key] = schema["default"]
    assert Config.parse(config) == Config.parse(None)
    assert len(setting_schemas()) == 5 + 17 + 4


@pytest.mark.parametrize(
    ("config", "fault"),
    [
        ({"protectedTokens": -1}, "protectedTokens: must be an integer, 0 or more"),
        ({"protectedTokens": 2**53}, "protectedTokens: must be an integer, 0 or more"),
        ({"protectedTokens": "4000"}, "protectedTokens: must be an integer, 0 or more"),
        ({"toolTextMinTokens": True}, "toolTextMinTokens: must be an integer, 0 or more"),
        ({"readMaxLimit": 4097}, "readMaxLimit: must be an integer from 1 to 4096"),
        ({"readMaxLimit": 2047}, "readDefaultLimit: must not exceed readMaxLimit"),
        ({"triggerPct": 75}, "triggerPct: must be a number from 0.1 to 0.99"),
        ({"keepTurns": 0}, "keepTurns: must be a number from 1 to 50"),
        ({"cachePriceRatio": float("inf")}, "cachePriceRatio: must be a number, 1 or more"),
        ({"segment": {"l2": 63}}, "segment.l2: must be an integer, 64 or more"),
        ({"notice": {"enable": True}}, "notice.enable: no such setting; did you mean notice.enabled?"),
        ({"keep_turns": 2}, "keep_turns: no such setting; did you mean keepTurns?"),
        ({"notice": True}, "notice: must be a group of settings"),
        ({"protectedTools": ["a", 1, 2]}, "protectedTools: must be a list of names"),
        ({"language": "fr"}, "language: must be one of auto, en, zh"),
        ([], "config: must be a group of settings"),
    ],
)
def test_a_fault_names_the_setting_and_what_it_allows(config, fault):
    assert faults(config) == [fault]


def test_faults_read_in_chinese():
    assert faults({"keepTurns": 0}, Language.ZH) == ["keepTurns: 必须是 1 到 50 之间的数字"]


def test_earlier_spellings_from_dsh_ebbing_context_still_work():
    notice = Config.parse({"notifySubagents": False, "notice": {"forgivePct": 10}}).settings.notice
    assert (notice.notify_subagents, notice.growth_reset_pct) == (False, 10)
