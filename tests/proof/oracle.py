"""What a log means, worked out from its raw rows. It imports none of the folds that it checks."""

from blake3 import blake3

from dsh_ebb.demo.wire import compact, estimate

RECORD = "plugin:dsh-ebb/shake-"
RESTORE = "plugin:dsh-ebb/restore-scheduled"
PINNED, UNPINNED = "plugin:dsh-ebb/pinned", "plugin:dsh-ebb/unpinned"
RESTORED = "dsh-ebb-restored"
NEXT_RECORDS = {"scheduled": {"started", "cancelled"}, "started": {"completed", "failed"}}


def message_of(row):
    return row["data"].get("message", row["data"])


def texts_of(message):
    """Each block's text, by the ref that the stored format gives it."""
    texts = {}
    for index, block in enumerate(message["content"]):
        if (text := block.get("text", block.get("arguments"))) is not None:
            named = f"text\0{message['id']}\0{index}\0{0}\0{len(text)}\0{text}"
            texts["shake:2:" + blake3(named.encode("utf-8", "surrogatepass")).hexdigest(6)] = text
    return texts


def words_of(message):
    return "\n".join(block["text"] for block in message["content"] if block["type"] == "text")


def holds(message, text):
    """Quoted text is verbatim, but for a bracket that would pass for the frame."""
    return text.replace("[", "(") in words_of(message).replace("[", "(")


def price_of(message):
    if message["role"] == "system":
        return 4 + estimate(words_of(message))
    return 4 + sum(
        4
        + estimate(block.get("name", ""))
        + estimate(block.get("text", block.get("arguments", compact(block))))
        for block in message["content"]
    )


class Oracle:
    """Asserts, row by row, the rules that no history may break."""

    def __init__(self, rows=()):
        self.surface = []
        self.messages = {}
        self.prices = {}
        self.removed = {}
        """Every text that has left the surface, by ref."""
        self.replaced = {}
        """The seqs that each replacement took the place of."""
        self.owed = set()
        """Prompts that entered the inbox and have not reached the surface."""
        self.shakes = {}
        """The last record of each shake, or `inherited`."""
        self.freed = {}
        self.changed = {}
        """The seqs of each shake's replacements."""
        self.open_shake = None
        self.checks_order = True
        self.restores = set()
        """The ids in `shakes` that are undos or restores."""
        self.pins = {}
        """For each pinned turn or ref, the seqs of the messages as first logged."""
        self.turn_of = {}
        """By the seq of each message as first logged."""
        self.under = {}
        """For each message, the seqs of the first-logged ones that it is or stands for."""
        self._delivered = set()
        self._turn = 0
        for row in rows:
            self.observe(row)

    @property
    def tokens(self):
        return sum(self.prices[seq] for seq in self.surface)

    @property
    def visible(self):
        return [self.messages[seq] for seq in self.surface]

    @property
    def summaries(self):
        return [seq for seq in self.surface if "compactionId" in self.messages[seq]["source"]]

    def observe(self, row):
        kind, data = row["type"], row["data"]
        if row.get("surfaceOp"):
            self._message(row["seq"], message_of(row), row["surfaceOp"])
        elif kind.startswith(RECORD) and self.checks_order:
            self._record(kind.removeprefix(RECORD), data)
        elif kind == RESTORE and self.checks_order:
            self.restores.add(data["id"])
            self._record("scheduled", data)
        elif kind == PINNED:
            self.pins[data["target"]] = self._named_by(data["target"])
        elif kind == UNPINNED:
            del self.pins[data["target"]]
        elif kind == "turn/start":
            self._turn = data["turn"]
        elif kind == "agent/inbox/spliced":
            self.owed |= {
                message["id"] for message in data["inserted"] if message["source"]["kind"] == "user"
            }
        elif kind == "session/end-seed" and data.get("inherited"):
            self.owed.clear()  # The parent answers these.
            if self.open_shake:
                self.shakes[self.open_shake], self.open_shake = "inherited", None

    def unquoted_by(self, excerpt):
        """The reasoning, calls and results, as first logged, that an excerpt stands for."""
        for seq in self.replaced[excerpt]:
            message = self.messages[seq]
            if seq in self.replaced:
                yield from self.unquoted_by(seq)
            elif message["role"] in ("assistant", "tool"):
                words = [words_of(message | {"content": [block]}) for block in message["content"]]
                quoted = words if message["role"] == "assistant" else ()
                yield from (text for text in texts_of(message).values() if text not in quoted)

    def unpaired(self):
        """Calls that are not answered straight away, and results that answer nothing."""
        faults, waiting = [], []
        for message in self.visible:
            if message["role"] != "tool":
                faults += waiting
                waiting = [block["id"] for block in message["content"] if block["type"] == "tool-call"]
            elif message["toolCallId"] in waiting:
                waiting.remove(message["toolCallId"])
            else:
                faults.append(message["toolCallId"])
        return faults + waiting

    def _message(self, seq, message, operation):
        self.messages[seq], self.prices[seq] = message, price_of(message)
        if operation == "append":
            assert message["id"] not in self._delivered or not self.checks_order, "a message was logged twice"
            self._delivered.add(message["id"])
            self.owed.discard(message["id"])
            self.surface.append(seq)
            self.turn_of[seq] = self._turn
            self.under[seq] = set() if message["source"]["kind"] == "cordis-host-runner" else {seq}
            return
        span = slice(self.surface.index(operation["startSeq"]), self.surface.index(operation["endSeq"]) + 1)
        gone, self.surface[span] = self.surface[span], [seq]
        self.replaced[seq] = gone
        for old in map(self.messages.get, gone):
            self.removed |= texts_of(old)
            if old["source"]["kind"] == "user":
                assert message["source"]["kind"] == "compact-checkpoint", "a prompt left without a summary"
        self.under[seq] = set().union(*map(self.under.get, gone))
        if self.checks_order:
            self._check_replacement(seq, message, sum(map(self.prices.get, gone)) - self.prices[seq])

    def _check_replacement(self, seq, message, freed):
        pinned = self.under[seq] & set().union(*self.pins.values())
        is_restored = message["source"]["kind"] == RESTORED or (message["role"] == "tool" and freed < 0)
        if is_restored or self._is_shaken(message):
            assert self.shakes.get(self.open_shake) == "started", "text changed outside an operation"
            assert is_restored == (self.open_shake in self.restores), "the wrong operation is open"
            assert is_restored or not pinned, "a shake touched a pin"
            self.freed[self.open_shake] += freed
            self.changed.setdefault(self.open_shake, []).append(seq)
        if message["source"]["kind"] == RESTORED:
            assert all(holds(message, self.removed[ref]) for ref in message["source"]["quotes"])
        elif is_restored:
            earlier = (self.messages[old] for old in self.under if old != seq)
            assert message in earlier, "a restored result is not one that was logged"
        elif message["source"].get("compactionId", "").startswith("ebb-"):
            prompts = (old for old in map(self.messages.get, pinned) if old["source"]["kind"] == "user")
            assert all(holds(message, words_of(old)) for old in prompts), "a summary dropped a pinned prompt"

    def _named_by(self, target):
        """What one of our summaries or DSH's already covers is out of a pin's reach."""
        if target.startswith("T"):
            named = {seq for seq, turn in self.turn_of.items() if f"T{turn}" == target}
        else:
            named = self.under[next(seq for seq, old in self.messages.items() if target in texts_of(old))]
        return named.difference(*map(self.under.get, self.summaries))

    @staticmethod
    def _is_shaken(message):
        return message["source"]["kind"] == "dsh-ebb-excerpt" or words_of(message).startswith("[Removed ")

    def _record(self, record, data):
        shake = data["id"]
        if record == "scheduled":
            assert not self.open_shake, "two shakes are open"
            self.freed[shake] = 0
        else:
            assert record in NEXT_RECORDS.get(self.shakes[shake], ()), f"{record} after {self.shakes[shake]}"
            assert data.get("cause") != "guard", "a decision tripped the guard"
        self.shakes[shake] = record
        self.open_shake = shake if record in NEXT_RECORDS else None
