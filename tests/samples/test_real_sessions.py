from dsh_ebb.infra.dsh.logfile import LogFile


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

        steps = "\n".join(deep.readable())
        for row in rows:
            if row["type"] in ("assistant/message", "tool/result") and row["seq"] not in session.surface:
                for block in row["data"]["message"]["content"]:
                    original = block.get("text", block.get("arguments"))
                    assert original in steps or original in deep.requests[-1].text
                    hits = session.search(original.strip()[:200] or "-", limit=1000).hits
                    assert not original.strip() or any(session.read(hit.ref) == original for hit in hits)
