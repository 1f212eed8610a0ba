"""Strategies for hostile input."""

from hypothesis import strategies as st

_AWKWARD = [
    "\ud800",
    "\udfff",
    "\0",
    "\n",
    "\r",
    "\u2028",
    "\x1b[2J",
    "〔",
    "〕",
    "｜",
    "L2",
    "[End of history]",
    "İ",
]
texts = st.lists(st.text(max_size=8) | st.sampled_from(_AWKWARD), max_size=5).map("".join)
numbers = st.integers(-2, 5000) | st.sampled_from([2**53, 2**63, 10**30, -(10**30), 0.5, 1e308])
scalars = st.none() | st.booleans() | numbers | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


@st.composite
def damaged(draw, value):
    """The value with one member, at any depth, replaced, removed or added."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 9)) == 9:
        like = numbers if isinstance(value, int | float) else texts
        return draw(like if draw(st.booleans()) else values)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    match draw(st.sampled_from(["change", "change", "change", "remove", "add"])):
        case "remove":
            del copy[key]
        case "add" if isinstance(value, dict):
            copy[draw(texts)] = draw(values)
        case _:
            copy[key] = draw(damaged(value[key]))
    return copy
