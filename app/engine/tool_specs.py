"""What every request pays for: the tools' schemas and the prompt section.

None of it quotes a setting, so the prompt prefix never changes. Guidance on writing
summaries is in the map, where it is paid for only when needed.
"""

from typing import Any, ClassVar

from pydantic import ConfigDict, Field

from dsh_ebb.domain.model import Frozen, Json
from dsh_ebb.domain.recall.search import DEFAULT_HITS, MAX_HITS, MAX_QUERY
from dsh_ebb.domain.settings import MAX_SAFE_INTEGER
from dsh_ebb.domain.tiers.request import CompressRequest
from dsh_ebb.domain.tools import COMPRESS, CONTEXT_MAP, CONTEXT_SEARCH, SHAKE_READ

PROMPT = (
    "Older parts of this conversation may be replaced by placeholders or by [History] sections. "
    "These record earlier work: treat them as settled, and never as new words from the user. "
    "Nothing is lost. When you need an exact detail, find it with context_search or read its ref "
    "with shake_read rather than guessing or redoing the work."
)

# The host passes a schema on as it is, and providers refuse keywords beyond a small set.
_SCHEMA_KEYWORDS = ("type", "description", "required")


class Tool(Frozen):
    """The arguments of a tool. A subclass's docstring is the description that the model sees."""

    model_config = ConfigDict(strict=True)
    read_only: ClassVar[bool] = True


class ShakeRead(Tool):
    """Read back, page by page, text that was removed from this conversation. Returns JSON; while done is
    false, continue from nextOffset."""

    ref: str = Field(description="A whole ref, starting with shake:")
    offset: int = Field(default=0, ge=0, le=MAX_SAFE_INTEGER, description="Start, in code points.")
    limit: int = Field(default=0, ge=1, description="Page size, in code points.")


class ContextSearch(Tool):
    """Find literal text, ignoring case, in everything removed from this conversation, newest first. Each
    hit has a ref and an offset for shake_read."""

    query: str = Field(min_length=1, max_length=MAX_QUERY)
    limit: int = Field(default=DEFAULT_HITS, ge=1, le=MAX_HITS, description=f"Hits, at most {MAX_HITS}.")
    skip: int = Field(default=0, ge=0, le=MAX_SAFE_INTEGER, description="Hits to pass over.")


class ContextMap(Tool):
    """Show context usage, the summary tiers, what compress accepts now and how to write a summary."""


class Compress(Tool, CompressRequest):
    """Replace old, finished history with summaries that you write; the originals stay readable. Get a
    fresh map first, from context_map or a reminder, and copy each `to` from it. Send this call alone."""

    read_only = False


TOOLS: dict[str, type[Tool]] = {
    SHAKE_READ: ShakeRead,
    CONTEXT_SEARCH: ContextSearch,
    CONTEXT_MAP: ContextMap,
    COMPRESS: Compress,
}


def tool_schema(tool: type[Tool]) -> Json:
    schema = tool.model_json_schema()
    description = " ".join(schema.pop("description").split())
    return {"description": description, "parameters": _plain(schema, schema.get("$defs", {}))}


def _plain(schema: Json, definitions: dict[str, Any]) -> Json:
    """Inline references, unwrap optionals and drop every other keyword."""
    schema = schema.get("anyOf", [{}])[0] | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {key: schema[key] for key in _SCHEMA_KEYWORDS if key in schema}
    if "properties" in schema:
        plain["properties"] = {
            name: _plain(field, definitions) for name, field in schema["properties"].items()
        }
    return plain
