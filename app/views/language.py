"""The languages of what people read. A phrase keeps its two versions side by side."""

from dataclasses import dataclass
from enum import StrEnum

from dsh_ebb.domain.base.errors import RefusedError


@dataclass
class UnknownLanguageError(RefusedError):
    name: str


class Language(StrEnum):
    EN = "en"
    ZH = "zh"

    @classmethod
    def named(cls, name: str) -> Language:
        """It may come with its region, as in `zh-CN`."""
        try:
            return cls(name.strip().lower().replace("_", "-").partition("-")[0])
        except ValueError:
            raise UnknownLanguageError(name) from None

    def pick(self, en: str, zh: str) -> str:
        return zh if self is Language.ZH else en


def in_both(phrases: dict[str, tuple[str, str]]) -> dict[str, dict[str, str]]:
    """Phrases as the manifest holds them for the shim and the browser."""
    return {key: {Language.EN: en, Language.ZH: zh} for key, (en, zh) in phrases.items()}
