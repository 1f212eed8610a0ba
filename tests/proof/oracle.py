"""What a log means, worked out from its raw rows. It imports none of the folds that it checks."""

from blake3 import blake3

from dsh_ebb.demo.wire import compact, estimate

RECORD = "plugin:dsh-ebb/shake-"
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
        self.open_shake = None
        self.checks_order = True
        self._delivered = set()
        for row in rows:
            self.observe(row)

    @property
    def tokens(self):
        return sum(self.prices[seq] for seq in self.surface)

    @property
    def visible(self):
        return [self.messages[seq] for seq in self.surface]

    def observe(self, row):
        kind, data = row["type"], row["data"]
        if row.get("surfaceOp"):
            self._message(row["seq"], message_of(row), row["surfaceOp"])
        elif kind.startswith(RECORD) and self.checks_order:
            self._record(kind.removeprefix(RECORD), data)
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
            return
        span = slice(self.surface.index(operation["startSeq"]), self.surface.index(operation["endSeq"]) + 1)
        gone, self.surface[span] = self.surface[span], [seq]
        self.replaced[seq] = gone
        for old in map(self.messages.get, gone):
            self.removed |= texts_of(old)
            if old["source"]["kind"] == "user":
                assert message["source"]["kind"] == "compact-checkpoint", "a prompt left without a summary"
        if self.checks_order and self._is_shaken(message):
            assert self.shakes.get(self.open_shake) == "started", "text was shaken outside a shake"
            self.freed[self.open_shake] += sum(map(self.prices.get, gone)) - self.prices[seq]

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
