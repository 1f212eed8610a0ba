"""A removed image comes back by its ref, and one that cannot come back never breaks the session."""

import re
import struct
import zlib

import pytest

from dsh_ebb.domain.conversation.refs import REF
from tests.support.lab import calling
from tests.support.script import IMAGE, Script, Use, text
from tests.support.tiers import compress, key
from tests.testbed import filler

IMAGE_REF = re.compile(rf"image [^\n→]*\d+x\d+ → ({REF.pattern})")
SEEING = {"profile": "sdk", "model_name": "deepseek-flash"}
CONFIG = {"protectedTokens": 0, "keepTurns": 1}


def png(width=32, height=16):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\xff\0\0" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixels, b"IEND"]))


def images_in(request):
    blocks = [block for message in request.messages for block in message["content"]]
    blocks += [inner for block in blocks if block["type"] == "tool_result" for inner in block["content"]]
    return [block["source"] for block in blocks if block["type"] == "image"]


def looking(lab, call):
    """A session whose model has seen an image and lost it to a deep shake, with the image and its ref."""
    (lab.host.cwd / "chart.png").write_bytes(png())
    chat = lab.chat()
    [image] = images_in(chat.say("Look.", call))
    shaken = chat.shake("/shake deep")
    assert images_in(shaken) == []
    return chat, image, IMAGE_REF.search(shaken.text)[1]


def test_an_image_that_a_deep_shake_took_comes_back_after_a_restart(start):
    lab = start(CONFIG, **SEEING)
    chat, image, ref = looking(lab, calling("read_image", file_path="chart.png"))
    lab.restart()
    request = chat.say("Look again.", calling("shake_read", ref=ref))
    assert images_in(request) == [image]
    assert "chart.png 32x16" in request.last_result
    lab.restart(plugin=False)
    assert images_in(chat.say()) == [image]


def test_a_programs_image_goes_and_comes_back(start):
    def program(call):
        return calling("run_code", code=f"await tools.{call}", description="Look")

    lab = start(CONFIG, patches=[{"id": "tools", "config": {"mode": "ptc"}}], **SEEING)
    chat, image, ref = looking(lab, program("read_image({ file_path: 'chart.png' })"))
    assert images_in(chat.say("Look again.", program(f"shake_read({{ ref: '{ref}' }})"))) == [image]


def test_a_prompts_image_stays_in_a_shake_and_comes_back_from_under_a_summary(start):
    lab = start(CONFIG, **SEEING)
    chat = lab.chat()
    lab.host.prompt(chat.id, f"See this. {filler(3000)}", images=[png()])
    chat.say("Work.", calling("bash", command="seq 2000", description="Count"))
    [image] = images_in(chat.shake("/shake deep"))
    compress(chat, l0=key("T1"))
    summarised = chat.say()
    assert images_in(summarised) == []
    outline = chat.read(REF.search(summarised.text, summarised.text.index("images: 1") - 200)[0])
    ref = IMAGE_REF.search(outline)[1]
    assert images_in(chat.say("Look again.", calling("shake_read", ref=ref))) == [image]


def with_an_offloaded_image(lab, image):
    script = Script().turn("Look.", Use([text(filler(2000)), image], "read_image"))
    [seq] = [row["seq"] for row in script.rows if row["type"] == "tool/result"]
    script.add("image/offload", {"targets": [{"seq": seq, "imageIndexes": [0]}]})
    chat = lab.chat(script.padding())
    return chat, IMAGE_REF.search(chat.shake("/shake deep").text)[1]


def test_an_image_that_the_host_offloaded_is_sent_again(start):
    lab = start(**SEEING)
    earlier = lab.chat()
    lab.host.prompt(earlier.id, "See this.", images=[png()])
    blocks = [block for event in earlier.events("user/message") for block in event["data"]["content"]]
    chat, ref = with_an_offloaded_image(lab, next(block for block in blocks if block["type"] == "image"))
    assert (
        images_in(chat.say("Look again.", calling("shake_read", ref=ref)))
        == images_in(earlier.requests[0])
        != []
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"profile": "sdk"}, "this model does not accept images"), (SEEING, "attachment store cannot give it")],
)
def test_an_image_that_cannot_be_sent_is_refused_and_the_session_goes_on(start, options, cause):
    """The store holds no file for `IMAGE`."""
    chat, ref = with_an_offloaded_image(start(**options), IMAGE)
    assert cause in chat.say("Look again.", calling("shake_read", ref=ref)).last_result
    assert images_in(chat.say()) == []
