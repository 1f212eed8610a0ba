"""What the page says when it asks to see something."""

from pydantic import NonNegativeInt

from dsh_ebb.domain.base.frozen import Frozen
from dsh_ebb.views.language import Language


class Asked(Frozen):
    language: Language = Language.EN
    skip: NonNegativeInt = 0
    """How many rows of a list, or characters of a text, come before the wanted page."""
    target: str = ""
    """A turn, a ref, or the id of an operation."""
    query: str = ""
    whole_workspace: bool = False
