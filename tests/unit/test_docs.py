"""The docs are checked against their source. A failure prints the text to paste in."""

import json
import re
from pathlib import Path

import pytest

from dsh_ebb.domain.conversation.markers import OPENING
from dsh_ebb.domain.settings import setting_schemas
from dsh_ebb.domain.shake.lifecycle import TRANSITIONS
from dsh_ebb.domain.state import RECORDS
from dsh_ebb.engine.protocol import Reply
from dsh_ebb.views.config_faults import allowed_values
from dsh_ebb.views.language import Language
from dsh_ebb.views.notices import PROMPT

ROOT = Path(__file__).parents[2]
SPEC = (ROOT / "docs" / "SPEC.md").read_text("utf-8")


def lifecycle_diagram():
    moves = [
        f"{start} --> {end}: {event.__name__}"
        for start, row in TRANSITIONS.items()
        for event, end in row.items()
    ]
    return "\n    ".join(["stateDiagram-v2", "[*] --> scheduled: Scheduled", *moves]) + "\n```"


def settings_table():
    rows = [
        f"| `{name}` | `{json.dumps(schema['default'])}` | {allowed_values(schema, Language.EN)} "
        f"| {schema['description']} |"
        for name, schema in setting_schemas().items()
    ]
    return "\n".join(["| Setting | Default | Allowed | Meaning |", "|---|---|---|---|", *rows]) + "\n\n"


@pytest.mark.parametrize("render", [lifecycle_diagram, settings_table])
def test_the_specification_holds_what_the_source_renders(render):
    assert render() in SPEC, render()


def test_the_specification_names_every_stored_and_wire_field():
    for record in RECORDS:
        row = re.search(rf"^\| `{record.name}` \|.*", SPEC, re.MULTILINE)[0]
        fields = [field.alias for field in record.model_fields.values() if not field.exclude]
        assert all(f"`{field}`" in row for field in fields if field != "v"), row
    assert all(f"`{field.alias}`" in SPEC for field in Reply.model_fields.values())


def test_the_specification_quotes_what_the_model_sees():
    assert OPENING in SPEC
    assert PROMPT in " ".join(SPEC.replace("\n> ", "\n").split())


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
