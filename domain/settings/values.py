"""Values as people type them. Each reader gives every sensible reading: none, one, or two to choose from."""

import re
from decimal import Decimal
from unicodedata import normalize

_NUMBER = re.compile(r"(?P<digits>[-+]?[0-9.,_' ]{1,30}?(?:e[-+]?[0-9]{1,2})?) ?(?P<suffix>[%km万]?)")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,_' ])[0-9]{3}(?:\1[0-9]{3})*")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?")
_MULTIPLES = {"": 1, "k": 1000, "万": 10_000, "m": 1_000_000}
_QUOTES = "\"'`“”‘’"
_BETWEEN_NAMES = re.compile(rf"[\s,;、\[\]{_QUOTES}]+")
_FLAGS = dict.fromkeys(("true", "yes", "on", "1", "是", "开"), True) | dict.fromkeys(
    ("false", "no", "off", "0", "否", "关"), False
)


def read_number(typed: object, *, whole: bool, one_percent: Decimal | None) -> list[float]:
    """`one_percent` is what "1%" stands for, if the number may be a percentage."""
    if isinstance(typed, int | float) and not isinstance(typed, bool):
        return [_simplest(typed)]
    match = _NUMBER.fullmatch(_word(typed).replace("。", ".").replace("’", "'"))
    scale = match and (_MULTIPLES | {"%": one_percent})[match["suffix"]]
    if not match or not scale:
        return []
    digits, readings = match["digits"], []
    if grouped := _GROUPED.fullmatch(digits):
        readings.append(digits.replace(grouped[1], ""))
    # Nobody gives a count three decimal places, so there "8.000" can only be eight thousand.
    if _DECIMAL.fullmatch(digits) and not (grouped and whole and not match["suffix"]):
        readings.append(digits.replace(",", "."))
    return [_simplest(float(Decimal(reading) * scale)) for reading in readings]


def read_flag(typed: object) -> list[bool]:
    word = _word(typed)
    return [_FLAGS[word]] if word in _FLAGS else []


def read_choice(typed: object, choices: list[str | bool]) -> list[str | bool]:
    """A language may come with its region, as in `zh-CN`."""
    word = re.split("[-_]", _word(typed))[0]
    return [choice for choice in choices if choice in (word, *read_flag(typed))]


def read_names(typed: object) -> list[list[str]]:
    items = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(item, str) for item in items):
        return []
    words = _BETWEEN_NAMES.split(normalize("NFKC", " ".join(map(str, items))))
    return [list(dict.fromkeys(word for word in words if word.strip("-")))]


def _word(typed: object) -> str:
    """In lower case, without padding or quotes, and with full-width characters as plain ones."""
    if isinstance(typed, float):
        typed = _simplest(typed)
    return normalize("NFKC", str(typed)).strip().strip(_QUOTES).strip().casefold()


def _simplest(number: float) -> float:
    """JavaScript cannot tell 4000.0 from 4000, so neither may we."""
    return int(number) if isinstance(number, float) and number.is_integer() else number
