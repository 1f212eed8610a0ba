"""What `install`, `uninstall` and `doctor` print."""

from collections.abc import Iterator

from dsh_ebb.domain.base.errors import EbbError
from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.setup.doctor import Check, Found, Status
from dsh_ebb.setup.install import Installed, Uninstalled
from dsh_ebb.views.config_faults import finding_lines
from dsh_ebb.views.errors import explain

_DETAIL_COLUMN = 20
_REINSTALL = "Run `dsh-ebb install --profile {profile}`, then restart DSH."
_OTHER_FORMAT = "DSH {} ({}) writes log format {}; dsh-ebb writes only format {}."

# What was found and its remedy. Both are filled in with the check's facts.
_CHECKS = {
    Found.HOST_FITS: ("DSH {} ({}) has log format {} and plugin records.", ""),
    Found.NO_HOST: (
        "There is no `dsh` on PATH, so the host was not checked.",
        "Pass its path with --dsh. If you start DSH with npx, `/shake status` there tells as much.",
    ),
    Found.HOST_DOWN: ("{} did not start: {}.", "Pass the command that starts DSH with --dsh."),
    Found.OLDER_HOST: (_OTHER_FORMAT, "Upgrade DSH."),
    Found.NEWER_HOST: (_OTHER_FORMAT, "Upgrade dsh-ebb."),
    Found.NO_PLUGIN_RECORDS: ("DSH {} ({}) lacks appendPluginRecord, which writing needs.", "Upgrade DSH."),
    Found.LOADED: ("{} loads dsh-ebb.", ""),
    Found.BAD_PROFILE: ("{}", "Put that right, then run `dsh-ebb doctor` again."),
    Found.BAD_FILE: ("{}", _REINSTALL),
    Found.SWITCHED_OFF: ("dsh-ebb is switched off in {}.", "Switch it on in DSH's Plugins page."),
    Found.NOT_LOADED: ("{} does not load dsh-ebb.", _REINSTALL),
    Found.INSERTED_TWICE: ("dsh-ebb is inserted twice, by {}.", "Remove the row that you added."),
    Found.DISABLED: (
        "dsh-ebb is disabled in {}.",
        "Switch it on in DSH's Plugins page, or remove `disabled` from its row.",
    ),
    Found.NO_COMMANDS: ("The profile has no commands service, so no /shake.", _REINSTALL),
    Found.ENGINE_FITS: ("The engine starts with {} and speaks protocol {}.", ""),
    Found.NO_PLUGIN: ("There is no plugin to check the engine against.", _REINSTALL),
    Found.NOT_BUILT: ("The plugin has no working engine yet.", "Start DSH, and it sets one up."),
    Found.ENGINE_DOWN: ("The engine does not start with {}: {}.", _REINSTALL),
    Found.OTHER_PROTOCOL: ("The engine speaks protocol {}, and the plugin {}.", _REINSTALL),
    Found.STALE_FILES: ("The plugin's files differ from this version's: {}.", _REINSTALL),
    Found.VALID_SETTINGS: ("The settings are valid.", ""),
    Found.BAD_SETTINGS: ("{}", "Correct the dsh-ebb row in {1}. Until then nothing is removed."),
    Found.UNEVALUATED_SETTINGS: ("{}", "Run `/shake status` in DSH, which reports a bad value."),
    Found.DOUBTFUL_SETTINGS: ("{}", "If you meant something else, edit {1}."),
    Found.NO_ORIGINALS: ("Neither dsh-shake nor dsh-ebbing-context is enabled.", ""),
    Found.ORIGINALS: (
        "Also enabled, with commands and tools named like ours: {}.",
        "Run `dsh-ebb install --profile {profile} --replace`, then restart DSH.",
    ),
}


class Advice(Frozen):
    """A check in words."""

    name: str
    status: Status
    detail: str
    remedy: str | None

    def __str__(self) -> str:
        lines = [*self.detail.splitlines(), *filter(None, [self.remedy])]
        return f"{self.status:<9}{self.name:<11}" + f"\n{'':<{_DETAIL_COLUMN}}".join(lines)


def advice(name: str, check: Check, profile: str) -> Advice:
    facts = [_worded(fact) for fact in check.facts]
    detail, remedy = (text.format(*facts, profile=profile) for text in _CHECKS[check.found])
    return Advice(name=name, status=check.status, detail=detail, remedy=remedy or None)


def _worded(fact: object) -> str:
    match fact:
        case EbbError():
            return explain(fact)
        case Config():
            return "\n".join(finding_lines([*fact.faults, *fact.notes]))
        case list():
            return ", ".join(map(str, fact))
    return str(fact)


def installed_lines(done: Installed) -> Iterator[str]:
    if done.python:
        yield f"Installed dsh-ebb in {done.folder}, with its engine on {done.python}."
    else:
        yield f"{done.folder} already has this version of dsh-ebb, from `dsh plugin add`."
    yield from (f"Disabled {name} in {file}." for name, file in done.disabled)
    if done.carried:
        yield f"Carried over {', '.join(done.carried)}."
    yield from (f"Left out {line}" for line in finding_lines(done.left_out))
    if done.added_commands:
        yield "Added DSH's commands service, which this profile lacks."
    if done.faults:
        yield "dsh-ebb will remove nothing until these settings are corrected:"
        yield from finding_lines(done.faults)
    yield f"The setting `auto` is {str(done.auto).lower()}; change it with --auto or in the web app."
    yield "Restart DSH."


def uninstalled_lines(done: Uninstalled) -> Iterator[str]:
    if done.was_installed:
        yield f"Removed dsh-ebb and its settings from {done.folder}."
    else:
        yield f"dsh-ebb is not installed in {done.folder}."
    if done.rows_left_in:
        yield f"Left its rows in {done.rows_left_in}, which every profile shares."
    if done.engines_left_in:
        yield f"Once no profile has the plugin, you can delete its engines: {done.engines_left_in}"
    if done.was_installed:
        yield "Placeholders in your sessions stay readable with `dsh-ebb read`."
        yield "Restart DSH."
