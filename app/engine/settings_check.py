"""Answers the settings card: what its config and edits mean, and how to save them."""

from collections.abc import Iterator

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings.config import Config, Fault
from dsh_ebb.domain.settings.keys import Entry, entries_of
from dsh_ebb.engine.protocol import CheckConfig
from dsh_ebb.views.config_faults import finding_line, finding_lines, setting_meant


def check_settings(request: CheckConfig) -> Json:
    saved, language = list(entries_of(request.config)), request.language
    kept = [entry for entry in saved if entry.name not in request.edits]
    replaced = [entry for entry in saved if entry.name in request.edits]
    edited = [
        Entry(name, tuple(name.split(".")), typed)
        for name, typed in request.edits.items()
        if typed is not None
    ]
    config = Config.of([*kept, *edited], request.tools)
    at_fault = {fault.entry.owner for fault in config.faults}
    verdict = {
        "faults": {fault.entry.owner: finding_line(fault, language) for fault in config.faults},
        "notes": {note.entry.owner: finding_line(note, language) for note in config.notes},
        "values": config.values
        | {entry.name: entry.typed for entry in config.entries if entry.name in at_fault},
        "renames": {
            fault.entry.name: setting_meant(fault.entry.name)
            for fault in config.faults
            if fault.kind is Fault.UNKNOWN_KEY and not fault.entry.within
        },
        "changes": list(_changes(replaced, edited, config.values)),
    }
    refusal = {"error": True, "text": "\n".join(finding_lines(config.faults, language))}
    return {"verdict": verdict} | (refusal if config.faults else {})


def _changes(replaced: list[Entry], edited: list[Entry], values: Json) -> Iterator[Json]:
    """Operations for DSH's settings form. They touch only edited settings, so `!!js` elsewhere survives."""
    written = {entry.path: values[entry.name] for entry in edited if entry.name in values}
    for entry in replaced:
        if not entry.path:
            yield {"op": "set", "path": [], "value": {}}  # DSH cannot unset a whole config.
        elif entry.path not in written:
            yield {"op": "unset", "path": list(entry.path)}
    for path, value in written.items():
        yield {"op": "set", "path": list(path), "value": value}
