"""The languages of what people read in DSH. A phrase keeps its two versions side by side."""

from enum import StrEnum


class Language(StrEnum):
    EN = "en"
    ZH = "zh"

    def pick(self, en: str, zh: str) -> str:
        return zh if self is Language.ZH else en
