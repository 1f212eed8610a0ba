"""Conversations that several suites start from."""

from tests.proof.oracle import message_of, texts_of
from tests.support.script import Script, Use
from tests.testbed import filler

OUTPUTS = [filler(6000, "a"), "价格 🧾 𠮷 e\u0301 \u2028 \r\n" * 500, filler(9000, "c")]
FENCE = f"```python\n{filler(2000, 'code')}\n```"
THOUGHT = filler(3000, "thought")


def bulky():
    """Three large outputs, two of them parallel, and a large code block, all before the protected tail."""
    script = Script()
    script.turn("Read the first file.", {"uses": [Use(OUTPUTS[0])], "think": THOUGHT, "say": "Reading it."})
    script.turn("Now the others.", [Use(OUTPUTS[1]), Use(OUTPUTS[2], "bash", {"command": "make test"})])
    script.turn("Show me the code.", answer=f"Here it is:\n{FENCE}\nThat is all.")
    return script.padding()


def result_refs(chat):
    """The ref that each result has while it is in the context, as the Ebb tab gives it."""
    return [ref for event in chat.events("tool/result") for ref in texts_of(message_of(event))]


def turns(count, size=3000):
    script = Script()
    for number in range(1, count + 1):
        script.turn(f"Task {number}.", Use(filler(size, number)), answer=f"Task {number} is done.")
    return script
