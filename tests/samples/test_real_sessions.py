import re

from dsh_ebb.infra.dsh.logfile import LogFile

AS_LOGGED = re.compile(r"as logged, they are (shake:2:\w{12}) ---")


def test_deep_removes_four_fifths_and_every_text_is_found_and_read(samples, lab):
    logs = list(samples.glob("real/*/session.v4.jsonl*"))
    assert logs
    for log in logs:
        rows = list(LogFile(log).rows())
        plain, deep = lab.chat(rows), lab.chat(rows)
        before = deep.stored().host_tokens
        plain.shake(), deep.shake("/shake deep")
        session = deep.stored()
        assert session.host_tokens <= min(before / 5, plain.stored().host_tokens / 3)

        # A call's ref gives its arguments decoded, and names the ref that gives them as logged.
        calls = "\n".join(deep.readable())
        steps = "\n".join([calls, *map(session.read, AS_LOGGED.findall(calls))])
        for row in rows:
            if row["type"] in ("assistant/message", "tool/result") and row["seq"] not in session.surface:
                for block in row["data"]["message"]["content"]:
                    original = block.get("text", block.get("arguments"))
                    assert original in steps or original in deep.requests[-1].text
                    hits = session.search(original.strip()[:200] or "-", limit=1000).hits
                    assert not original.strip() or any(session.read(hit.ref) == original for hit in hits)
