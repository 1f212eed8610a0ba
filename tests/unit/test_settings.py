import pytest

from dsh_ebb.domain.settings import Settings, setting_schemas
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.domain.settings.keys import nested
from dsh_ebb.engine.service import Engine
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.language import Language


def faults(config, language=Language.EN):
    return finding_lines(Config.parse(config).faults, language)


def check(config, edits, **request):
    return Engine().handle({"op": "check", "id": 1, "config": config, "edits": edits} | request)["verdict"]


def test_every_default_is_valid_when_spelled_out():
    defaults = {name: schema["default"] for name, schema in setting_schemas().items()}
    assert Config.parse(nested(defaults)) == Config(Settings(), defaults, [], [])
    assert len(setting_schemas()) == 30


@pytest.mark.parametrize(
    ("config", "fault"),
    [
        ({"protectedTokens": -1}, "protectedTokens: must be an integer, 0 or more"),
        ({"protectedTokens": 2**53}, "protectedTokens: must be an integer, 0 or more"),
        ({"protectedTokens": "8,00,0"}, "protectedTokens: must be an integer, 0 or more"),
        ({"protectedTokens": 1.5}, "protectedTokens: must be an integer, 0 or more; did you mean 1500?"),
        ({"protectedTokens": "50%"}, "protectedTokens: must be an integer, 0 or more"),
        ({"toolTextMinTokens": True}, "toolTextMinTokens: must be an integer, 0 or more"),
        ({"readMaxLimit": 40_001}, "readMaxLimit: must be an integer from 1 to 40000"),
        ({"cachePriceRatio": "1.500"}, "cachePriceRatio: did you mean 1500 or 1.5?"),
        ({"triggerPct": 750}, "triggerPct: must be a number from 0.1 to 0.99 (0.75 means 75%)"),
        ({"keepTurns": 0}, "keepTurns: must be a number from 1 to 50"),
        ({"cachePriceRatio": float("inf")}, "cachePriceRatio: must be a number, 1 or more"),
        ({"segment": {"l2": 63}}, "segment.l2: must be an integer, 64 or more"),
        ({"notice": {"enable": True}}, "notice.enable: no such setting; did you mean notice.enabled?"),
        ({"keepTurns": 2, "keep_turns": 3}, "keep_turns: is set twice, to different values; keep one"),
        ({"notice": True}, "notice: must be a group of settings, each written as `name: value`"),
        ({"protectedTools": ["a", 1, 2]}, "protectedTools: must be a list of names"),
        ({"language": "fr"}, "language: must be one of auto, en, zh"),
        ([], "config: must be a group of settings, each written as `name: value`"),
    ],
)
def test_a_fault_names_the_setting_and_what_it_allows(config, fault):
    assert faults(config) == [fault]


EIGHT_THOUSAND = [
    "8.000",
    "8,000",
    "8 000",
    "8\u202f000",
    "8'000",
    "8_000",
    "８０００",
    '"8000"',
    "8e3",
    "8K",
    8e3,
]
TWO_TOOLS = [
    '"skill", "read"',
    "[skill, read]",
    "skill; read",
    "skill、read",
    ["skill, read"],
    "- skill - read",
]


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("protectedTokens", EIGHT_THOUSAND, 8000),
        ("triggerPct", ["0,8", "0.800", "80%", "８０ ％", "0。8", 80, ".8"], 0.8),
        ("budget.l1", ["7%", "0,07"], 0.07),
        ("notice.growthResetPct", ["25%", "25"], 25),
        ("keepTurns", ["2.500", "2,5"], 2.5),
        ("protectedTools", TWO_TOOLS, ["skill", "read"]),
        ("protectedTools", ["", []], []),
        ("pruneFirst", ["no", "Off", "FALSE", 0], False),
        ("language", ["ZH", "zh-CN"], "zh"),
    ],
)
def test_a_value_has_its_obvious_reading_in_a_file_and_in_the_card(name, spellings, value):
    for typed in spellings:
        assert Config.parse(nested({name: typed})).values == {name: value}, typed
        assert check({}, {name: typed})["changes"] == [{"op": "set", "path": name.split("."), "value": value}]


@pytest.mark.parametrize(
    "config",
    [
        {"notice.enabled": False},
        {"notice.enabled": False, "notice": None, "protectedTokens": None},
        {"Notice": {"enabled": False, "growth_tokens": " "}},
        {"notice": {"<<": {"enabled": True}, "enabled": False}},
    ],
)
def test_a_key_may_be_flat_or_spelt_another_way_and_a_blank_is_unset(config):
    read = Config.parse(config)
    assert (read.values, read.faults) == ({"notice.enabled": False}, [])


@pytest.mark.parametrize(
    ("name", "typed", "note"),
    [
        (
            "protectedTokens",
            8,
            "read as 8 tokens, which is very few; if you meant 8000, write it without a dot",
        ),
        ("notice.growthResetPct", 0.4, "read as 0.4%; if you meant 40%, write 40"),
        ("protectedTools", "Read, raed, skill", "no open session has a tool called raed"),
    ],
)
def test_a_doubtful_value_gets_a_note_and_no_fault(name, typed, note):
    verdict = check({name: typed}, {}, tools=["read"])
    assert (verdict["notes"], verdict["faults"]) == ({name: f"{name}: {note}"}, {})


@pytest.mark.parametrize(
    ("config", "default_page"), [({"readMaxLimit": 1000}, 1000), ({"readDefaultLimit": 4000}, 4000)]
)
def test_each_page_limit_is_valid_alone(config, default_page):
    assert (faults(config), Config.parse(config).settings.read_default_limit) == ([], default_page)


def test_an_edit_replaces_each_other_spelling_and_touches_nothing_else():
    saved = {"notice.notify_subagents": False, "notice.enable": 1, "keepTurns": "3"}
    assert check(saved, {"notice.notifySubagents": True, "notice.enable": None})["changes"] == [
        {"op": "unset", "path": ["notice.notify_subagents"]},
        {"op": "unset", "path": ["notice.enable"]},
        {"op": "set", "path": ["notice", "notifySubagents"], "value": True},
    ]


def test_faults_read_in_chinese():
    assert faults({"keepTurns": 0}, Language.ZH) == ["keepTurns: 必须是 1 到 50 之间的数字"]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ({"notifySubagents": False}, {"notice.notifySubagents": False}),
        ({"notify_subagents": "no"}, {"notice.notifySubagents": False}),
        ({"notice": {"forgivePct": 5}}, {"notice.growthResetPct": 5}),
        ({"notice": {"forgivePct": 5, "growthResetPct": 7}}, {"notice.growthResetPct": 7}),
        ({"notice": {"forgivePct": 5, "growthResetPct": None}}, {"notice.growthResetPct": 5}),
    ],
)
def test_a_former_name_holds_unless_the_current_one_is_set(written, values):
    config = Config.parse(written)
    assert (config.values, config.faults) == (values, [])


def test_an_edit_replaces_a_former_name():
    assert check({"notifySubagents": False}, {"notice.notifySubagents": True})["changes"] == [
        {"op": "unset", "path": ["notifySubagents"]},
        {"op": "set", "path": ["notice", "notifySubagents"], "value": True},
    ]


@pytest.mark.parametrize(
    ("typed", "mode"), [("off", False), ("Rescue", "rescue"), (1, True), (" lean", "lean")]
)
def test_auto_takes_flags_and_words(typed, mode):
    assert repr(Config.parse({"auto": typed}).settings.auto) == repr(mode)


def test_a_models_settings_override_the_rest_and_an_exact_name_wins():
    models = {
        "GPT-4.1": {"keepTurns": "5", "notice.enabled": "no"},
        "gpt-*": {"keepTurns": 3, "auto": "lean"},
        "local/qwen[q4]": {"maxContextTokens": "32k"},
    }
    settings = Config.parse({"notice": {"minTokens": 9000}, "models": models}).settings
    gpt = settings.for_model("openai", "gpt-4.1")
    assert (gpt.keep_turns, gpt.auto, gpt.notice.enabled, gpt.notice.min_tokens) == (5, "lean", False, 9000)
    assert settings.for_model("local", "qwen[q4]").max_context_tokens == 32_000
    assert settings.for_model("other", "qwen[q4]") is settings


def test_a_fault_in_a_models_settings_gives_its_whole_path():
    config = Config.parse({"models": {"m": {"auto": "always", "language": "zh"}, "n": 5}})
    assert finding_lines(config.faults) == [
        "models.m.auto: must be one of false, rescue, true, lean",
        "models.m.language: cannot differ by model",
        "models.n: must be a group of settings, each written as `name: value`",
    ]


def test_a_value_for_all_models_wins_over_a_models_own():
    settings = Config.parse({"models": {"m": {"cachePriceRatio": 10, "auto": "lean"}}}).settings
    own = settings.for_all_models(cache_price_ratio=4).for_model("p", "m")
    assert (own.cache_price_ratio, own.auto) == (4, "lean")
