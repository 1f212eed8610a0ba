import json

import pytest

from dsh_ebb.api.failures import explained
from dsh_ebb.api.profile_settings import profile_settings
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.infra.dsh.originals.profile import active_originals
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.setup.install import install
from dsh_ebb.views.terminal.setup import installed_lines
from tests.setup.profiles import WEB_BUNDLES, make_package, make_profile, snapshot, write

pytestmark = pytest.mark.usefixtures("skip_engine_start")

CONFIG = {"protectedTokens": 1234}


def as_bundle(home, name="dsh-shake", row=None, patch="[]"):
    make_package(home.profile_folder("web") / "node_modules" / name, name, row)
    return make_profile(home, patch, bundles=[*WEB_BUNDLES, name])


def inserted(home, row):
    make_profile(home, json.dumps([{"insert": [row]}]))


def by_path(home, spell):
    module = make_package(home.path / "downloads" / "main", "dsh-ebbing-context") / "index.js"
    inserted(home, {"name": spell(module), "config": CONFIG})


def in_home_patch(home):
    make_profile(home)
    write(home.path / "cordis.patch.yml", json.dumps([{"insert": [{"name": "dsh-shake", "config": CONFIG}]}]))


WAYS = {
    "bundle": lambda home: as_bundle(home, patch=json.dumps([{"id": "dsh-shake", "config": CONFIG}])),
    "bundle with another row id": lambda home: as_bundle(
        home, "dsh-ebbing-context", {"id": "ebbing", "name": "dsh-ebbing-context", "config": CONFIG}
    ),
    "bundle without a row id": lambda home: as_bundle(home, row={"name": "dsh-shake", "config": CONFIG}),
    "scoped package": lambda home: inserted(home, {"id": "x", "name": "@me/dsh-shake", "config": CONFIG}),
    "absolute path": lambda home: by_path(home, str),
    "relative path": lambda home: by_path(home, lambda _: "../../downloads/main/index.js"),
    "file url": lambda home: by_path(home, lambda module: module.as_uri()),
    "in a group": lambda home: inserted(
        home, {"id": "mine", "group": True, "config": [{"name": "dsh-shake", "config": CONFIG}]}
    ),
    "home patch": in_home_patch,
}


@pytest.mark.parametrize("add_original", WAYS.values(), ids=WAYS)
def test_an_original_stops_the_install_unless_it_may_be_replaced(home, add_original):
    add_original(home)
    before = snapshot(home.path)
    with pytest.raises(RefusedError, match="--replace"), explained():
        install(home, "web")
    assert snapshot(home.path) == before

    install(home, "web", replace=True)
    assert active_originals(Profile(home, "web")) == []
    assert profile_settings(home, "web").protected_tokens == 1234


def test_a_disabled_original_is_no_obstacle(home):
    as_bundle(home, patch="- {id: dsh-shake, disabled: true}")
    install(home, "web")
    assert "dsh-ebb" in Profile(home, "web").bundles


def test_both_originals_settings_are_merged_below_our_own(home):
    make_profile(
        home,
        """\
- insert:
    - {id: a, name: dsh-shake, config: {protectedTokens: 1000, readMaxLimit: 3000}}
    - {id: b, name: dsh-ebbing-context, config: {notice: {forgivePct: 10}}}
- {id: dsh-ebb, config: {protectedTokens: 2000}}
""",
    )
    install(home, "web", replace=True)
    settings = profile_settings(home, "web")
    assert (settings.protected_tokens, settings.read_max_limit) == (2000, 3000)
    assert settings.notice.growth_reset_pct == 10


def test_a_setting_that_we_would_refuse_is_left_out_and_named(home):
    as_bundle(home, patch="- {id: dsh-shake, config: {debug: true, budget: {l1: 7, l2: 0.2}}}")
    notes = list(installed_lines(install(home, "web", replace=True)))
    assert "Left out debug: no such setting" in "\n".join(notes)
    assert "Left out budget.l1: must be a number from 0 to 1 (0.1 means 10%)" in notes
    assert profile_settings(home, "web").budget.l2 == 0.2


@pytest.mark.parametrize(
    ("theirs", "ours", "said", "values"),
    [
        ("{readMaxLimit: 1000}", "{}", "Carried over readMaxLimit.", {"readMaxLimit": 1000}),
        ("{notice: {forgivePct: 500}}", "{}", "Left out notice.forgivePct: must be", {}),
        ("{notice: {forgivePct: 5}}", "", "over notice.growthResetPct.", {"notice.growthResetPct": 5}),
        (
            "{readDefaultLimit: 3000, notifySubagents: false}",
            "{readMaxLimit: 1000, notice: }",
            "Carried over readDefaultLimit, notice.notifySubagents.",
            {"readMaxLimit": 1000, "readDefaultLimit": 3000, "notice.notifySubagents": False},
        ),
    ],
)
def test_what_is_carried_over_leaves_the_plugin_able_to_write(home, theirs, ours, said, values):
    as_bundle(home, patch=f"- {{id: dsh-shake, config: {theirs}}}\n- id: dsh-ebb\n  config: {ours}\n")
    assert said in "\n".join(installed_lines(install(home, "web", replace=True)))
    config = Profile(home, "web").config()
    assert (config.values, config.faults) == (values, [])


def test_a_fault_in_our_own_settings_is_named(home):
    make_profile(home, "- {id: dsh-ebb, config: {keepTurns: 0}}")
    assert "keepTurns: must be a number from 1 to 50" in installed_lines(install(home, "web"))


def test_an_expression_is_carried_over_as_it_is(home):
    setting = "    protectedTokens: !!js Number(process.env.TAIL)\n"
    patch = as_bundle(home, patch=f"- id: dsh-shake\n  config:\n{setting}")
    install(home, "web", replace=True)
    assert patch.read_text().endswith(f"  disabled: true\n- id: dsh-ebb\n  config:\n{setting}")
