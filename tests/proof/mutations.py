"""Ways to damage one event of a log. Each takes a random source and the rows, and gives new rows."""

WORDS = ("", "other", "plugin", "user", "assistant", "developer", "tool-result", "tool-addition", "append")
ANY_VALUES = (None, True, False, 0, -1, "other", [], {})
ADDED_FIELDS = {
    "extra": 1,
    "ignorable": True,
    "surfaceOp": "append",
    "sourceEventSeqs": [0],
    "sourceCommandId": "other",
    "error": None,
    "inherited": True,
}


def pick(random, rows):
    """An index, with the same chance for each type, so that rare events get their share."""
    kind = random.choice(sorted({row["type"] for row in rows}))
    return random.choice([index for index, row in enumerate(rows) if row["type"] == kind])


def drop(random, rows):
    at = pick(random, rows)
    return _numbered(random, rows[:at] + rows[at + 1 :])


def double(random, rows):
    at = pick(random, rows)
    return _numbered(random, rows[: at + 1] + rows[at:])


def move(random, rows):
    at = pick(random, rows)
    rest, to = rows[:at] + rows[at + 1 :], max(0, at + random.choice((-9, -3, -2, -1, 1, 2, 3, 9)))
    return _numbered(random, [*rest[:to], rows[at], *rest[to:]])


def misnumber(random, rows):
    """Shifts the seq or any other number."""
    at = pick(random, rows)
    path, number = random.choice([(path, value) for path, value in _places(rows[at]) if type(value) is int])
    return _with(rows, (at, *path), number + random.choice((-1, 1, 50)))


def change_field(random, rows):
    at = pick(random, rows)
    path, value = _pick_place(random, _places(rows[at])[1:])
    return _with(rows, (at, *path), random.choice(random.choice((ANY_VALUES, _likes_of(value, rows)))))


def remove_field(random, rows):
    at = pick(random, rows)
    path, fields = _pick_place(random, [place for place in _objects(rows[at]) if place[1]])
    gone = random.choice(list(fields))
    return _with(rows, (at, *path), {key: value for key, value in fields.items() if key != gone})


def add_field(random, rows):
    at = pick(random, rows)
    path, fields = _pick_place(random, _objects(rows[at]))
    return _with(rows, (at, *path), fields | dict([random.choice(list(ADDED_FIELDS.items()))]))


MUTATIONS = (drop, double, move, misnumber, change_field, change_field, remove_field, add_field)


def _numbered(random, rows):
    """Mostly hides the gap, and half of the time mends the pointers too, so that deeper rules decide."""
    if random.random() < 0.1:
        return rows
    if random.random() < 0.5:
        new_seqs = {row["seq"]: seq for seq, row in enumerate(rows)}
        rows = [_repointed(row, new_seqs) for row in rows]
    return [row | {"seq": seq} for seq, row in enumerate(rows)]


def _repointed(value, new_seqs, *, points=False):
    match value:
        case dict():
            return {
                key: _repointed(member, new_seqs, points=points or key.endswith(("Seq", "Seqs", "Range")))
                for key, member in value.items()
            }
        case list():
            return [_repointed(member, new_seqs, points=points) for member in value]
    return new_seqs.get(value, value) if points else value


def _likes_of(value, rows):
    match value:
        case str():
            return (*WORDS, *sorted({row["type"] for row in rows})[::3])
        case list():
            return (value[1:], value[::-1], value + value[:1])
    return ANY_VALUES


def _places(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    return [(path, value), *(place for key, member in members for place in _places(member, (*path, key)))]


def _objects(row):
    return [(path, value) for path, value in _places(row) if isinstance(value, dict)]


def _pick_place(random, places):
    """Each depth has the same chance, or a request's tool definitions would take nearly all."""
    depth = random.choice(sorted({min(len(path), 6) for path, _ in places}))
    return random.choice([place for place in places if min(len(place[0]), 6) == depth])


def _with(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _with(value[path[0]], path[1:], new)
    return copy
