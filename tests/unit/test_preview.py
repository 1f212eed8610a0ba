import math

import pytest

from dsh_ebb import open_session
from dsh_ebb.domain.settings import Settings
from tests.support.script import Script, Use, shake_record
from tests.testbed import filler
from tests.testbed.logs import write_log


def stored(tmp_path, script, **options):
    write_log(tmp_path, "s", script.rows, cwd=tmp_path, compressed=False)
    return open_session("s", home=tmp_path, **options)


def story():
    uses = Use(filler(9000), "skill"), Use(filler(20_000)), Use(filler(5000), error=True), Use(filler(6000))
    return Script().turn("Go.", *uses).padding()


@pytest.mark.parametrize("deep", [False, True])
def test_the_kinds_add_up_and_the_largest_come_first(tmp_path, deep):
    session = stored(tmp_path, story())
    preview = session.preview(deep=deep)
    assert sum(kind.before for kind in preview.kinds) == preview.tokens_before == session.host_tokens
    assert sum(kind.after for kind in preview.kinds) == preview.tokens_after
    assert [(item.tokens, item.what) for item in preview.largest[:2]] == [
        (5008, "read src/app.py"),
        (1508, "read src/app.py"),
    ]
    reasons = [kept.reason for kept in preview.protected]
    assert reasons == ["tail", "protected-tool", *([] if deep else ["error"]), "user"]


def test_only_what_follows_the_first_change_misses_the_cache(tmp_path):
    preview = stored(tmp_path, story(), settings=Settings(cachePriceRatio=30)).preview()
    assert 2258 < preview.tokens_after - preview.cache_rebuilt_tokens < 2400
    assert preview.payback_requests == math.ceil(29 * preview.cache_rebuilt_tokens / preview.tokens_freed)


def test_a_stored_session_shows_its_shakes_at_any_point(tmp_path):
    script = story()
    scheduled = shake_record(script, "scheduled")
    shake_record(script, "cancelled")
    session = stored(tmp_path, script)
    assert session.pending is None
    assert session.shakes_at(scheduled - 1) == ()
    assert session.shakes_at(scheduled) == (stored(tmp_path, script, at=scheduled).pending,)
