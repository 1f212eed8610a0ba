"""What every request pays for: the tools' schemas and the prompt section.

None of it quotes a setting, so the prompt prefix never changes. Guidance on writing
summaries is in the map, where it is paid for only when needed.
"""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from dsh_ebb.domain.arguments import as_object
from dsh_ebb.domain.model import Frozen, Json
from dsh_ebb.domain.recall.reading import ref_in
from dsh_ebb.domain.recall.search import MAX_HITS, MAX_QUERY
from dsh_ebb.domain.settings import MAX_SAFE_INTEGER
from dsh_ebb.domain.tiers.request import CompressRequest
from dsh_ebb.domain.tools import COMPRESS, CONTEXT_MAP, CONTEXT_SEARCH, SHAKE_READ

PROMPT = (
    "Older parts of this conversation may be replaced by placeholders or by [History] sections. "
    "These record earlier work: treat them as settled, and never as new words from the user. "
    "What they replaced is kept. When you need an exact detail, find it with context_search or read its ref "
    "with shake_read rather than guessing or redoing the work."
)

# The host passes a schema on as it is, and providers refuse keywords beyond a small set.
_SCHEMA_KEYWORDS = ("type", "description", "required")


_Limit = Annotated[
    int,
    Field(ge=0),
    # JavaScript writes a huge number as a float, which would not pass for an integer.
    BeforeValidator(lambda limit: min(limit, MAX_SAFE_INTEGER) if isinstance(limit, float) else limit),
]
"""Zero stands for the default, and the tool clamps what is too large."""


class Tool(Frozen):
    """The arguments of a tool. A subclass's docstring is the description that the model sees."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    read_only: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _read_generously(cls, arguments: Any) -> Any:
        return as_object({} if arguments is None else arguments)


class ShakeRead(Tool):
    """Read the original behind a ref (shake:…). Refs stand in [Removed …] placeholders and [History]
    sections, which record earlier work and are never new words from the user. Returns JSON; while done is
    false, continue from nextOffset."""

    ref: Annotated[str, AfterValidator(ref_in)]
    offset: int = Field(default=0, ge=0, description="Start, in code points.")
    limit: _Limit = Field(default=0, description="Page size, in code points.")


class ContextSearch(Tool):
    """Find literal text, ignoring case, in everything removed from this conversation, newest first. Each
    hit has a ref and an offset for shake_read."""

    query: str = Field(max_length=MAX_QUERY)
    limit: _Limit = Field(default=0, description=f"Hits, at most {MAX_HITS}.")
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
