"""`cordis.patch.yml` as people and editors vary it, read by the real DSH and by us."""

import os
import subprocess
from codecs import BOM_UTF8
from textwrap import indent

import pytest
from deepseek_harness_runtime import bundled_runtime_path

from dsh_ebb.api.failures import explained
from dsh_ebb.domain.base.errors import RefusedError
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.infra.dsh.profile import Profile
from dsh_ebb.infra.dsh.profile.yaml import dsh_yaml, plain
from dsh_ebb.setup.install import install, uninstall
from tests.setup.profiles import write
from tests.testbed import ScriptedModel

pytestmark = pytest.mark.usefixtures("skip_engine_start")

PROFILE = "sdk-minimal"
CLEAN = """\
- id: dsh-ebb
  config:
    protectedTokens: 8000
    triggerPct: 0.8
    protectedTools: [skill, read]
    notice:
      enabled: false
"""
VALUES = {
    "protectedTokens": 8000,
    "triggerPct": 0.8,
    "protectedTools": ["skill", "read"],
    "notice.enabled": False,
}
NOTICE = "notice:\n      enabled: false"
SPELLINGS = {
    "8000": [
        *("8e3", "8000.0", "8_000", "8,000", "8 000", "８０００", '"8000"', "'8.000'", "08000", "+8000"),
        *("0x1F40", "8k", "!!str 8000", "8000 # tokens", "\u00a08000"),
    ],
    "0.8": [".8", "0,8", "80%", "80", "8e-1"],
    "false": ["False", "FALSE", "no", "off", '"false"'],
    "[skill, read]": ["skill, read", "skill; read", "\n    - skill\n    - read", "[“skill”，“read”]"],
    NOTICE: ["notice.enabled: false", "notice:\n    notice.enabled: false", "notice: {<<: {enabled: false}}"],
    "protectedTokens": ["protected_tokens", "ProtectedTokens", '"protectedTokens"', "protectedTokens\u00a0"],
}
ACCEPTED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "no final line end": CLEAN.rstrip(),
    "byte order mark": BOM_UTF8 + CLEAN.encode(),
    "comment in gbk": f"# 我的设置\n{CLEAN}".encode("gbk"),
    "comment with emoji": f"# 设置 👨‍💻\n{CLEAN}",
    "blank lines and spaces": CLEAN.replace("\n", "  \n   \n"),
    "tabs after colons": CLEAN.replace(": ", ":\t"),
    "tabs at line ends": CLEAN.replace("\n", "\t\n"),
    "tabs before comments": CLEAN.replace("\n", "\t# why\n"),
    "a line of one tab": CLEAN.replace("    trigger", "\t\n    trigger"),
    "indented": indent(CLEAN, "  "),
    "document markers": f"---\n{CLEAN}...\n",
    "yaml 1.1 directive": "%YAML 1.1\n---\n" + CLEAN.replace("8000", "08000"),
    "json with tabs": '[\n\t{"id": "dsh-ebb", "config": {\n\t\t"protectedTokens": 8000, "triggerPct": 0.8,\n'
    '\t\t"protectedTools": ["skill", "read"], "notice": {"enabled": false}}}\n]',
    "an empty value": CLEAN + "    keepTurns:\n",
    "an earlier patch": "- {id: dsh-ebb, config: {auto: true}}\n" + CLEAN,
    "a patch for another module": CLEAN + "- {id: dsh-ebb, name: other, config: {auto: true}}\n",
} | {form: CLEAN.replace(clean, form) for clean, forms in SPELLINGS.items() for form in forms}
REFUSED = {
    "indented with a tab": CLEAN.replace("    trigger", "\ttrigger"),
    "a key twice": CLEAN + "    triggerPct: 0.5\n",
    "in a code fence": f"```yaml\n{CLEAN}```\n",
    "utf-16": CLEAN.encode("utf-16"),
    "empty": "",
}


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def dump_config(home, model):
    """Saves a patch file, and has DSH print the rows that it makes of it."""

    def dump(content):
        install(home, PROFILE)
        write(home.profile_folder(PROFILE) / "cordis.patch.yml", content)
        local = {"DSH_HOME": str(home.path), "DSH_TELEMETRY_MODE": "DISABLED", "DEEPSEEK_BASE_URL": model.url}
        command = [bundled_runtime_path(), "--profile", PROFILE, "--dump-config"]
        return subprocess.run(command, env=os.environ | local, capture_output=True, check=False)

    return dump


@pytest.mark.parametrize("content", ACCEPTED.values(), ids=ACCEPTED)
def test_a_form_that_dsh_accepts_gives_the_clean_files_settings(home, dump_config, content):
    dumped = dump_config(content)
    assert dumped.returncode == 0, dumped.stderr
    [row] = [row for row in plain(dsh_yaml().load(dumped.stdout.decode())) if row["id"] == "dsh-ebb"]
    assert plain(Profile(home, PROFILE).own_config()) == row["config"]
    config = Config.parse(row["config"])
    assert (config.values, config.faults, config.notes) == (VALUES, [], [])

    install(home, PROFILE)  # On this profile it adds a row, so it has to edit the file.
    assert Profile(home, PROFILE).config().values == VALUES
    uninstall(home, PROFILE)
    assert Profile(home, PROFILE).config().values == {}


@pytest.mark.parametrize("content", REFUSED.values(), ids=REFUSED)
def test_a_form_that_dsh_refuses_is_refused_with_the_files_name(home, dump_config, content):
    assert dump_config(content).returncode != 0
    with pytest.raises(RefusedError, match=r"cordis\.patch\.yml"), explained():
        Profile(home, PROFILE)
