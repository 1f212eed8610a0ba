"""What was removed: the list, a search of it, and an original."""

from dsh_ebb.domain.recall.hits import Hit
from dsh_ebb.domain.recall.search import DEFAULT_HITS, Query
from dsh_ebb.services import recall, removals
from dsh_ebb.services.removals import RemovedItem
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.language import Language
from dsh_ebb.views.operations import kind_label
from dsh_ebb.views.tab import offers
from dsh_ebb.views.tab.asked import Asked
from dsh_ebb.views.tab.rows import PAGE_CHARACTERS, Link, Reading, Row, Rows, kind_name, page_of, paged


def listed(session: OpenSession, asked: Asked) -> Rows:
    """Newest first. With a target, only what that operation took."""
    items, total = removals.newest_out_of_sight(session, page_of(asked), asked.target)
    if asked.target:
        empty = ("Nothing from this operation is out of the context.", "此操作没有任何内容仍在上下文之外。")
    else:
        empty = (
            "Nothing has been removed. The model sees it all.",
            "还没有移除任何内容，模型能看到全部对话。",
        )
    rows = [_item_row(item, asked.language) for item in items]
    return paged(rows, total, asked, "" if total else asked.language.pick(*empty))


def search(session: OpenSession, asked: Asked) -> Rows:
    say, search_in = asked.language.pick, recall.search_workspace if asked.whole_workspace else recall.search
    found = search_in(session, Query(asked.query, limit=DEFAULT_HITS, skip=asked.skip))
    note = ""
    if found.incomplete:
        note = say(
            "Some sessions are still being indexed, so more may follow.",
            "部分会话仍在建立索引，稍后可能会有更多结果。",
        )
    elif not found.hits and asked.whole_workspace:
        note = say(
            "No match in what was removed, nor in other sessions.", "已移除的内容和其他会话中都没有匹配项。"
        )
    elif not found.hits:
        note = say(
            "No match in what was removed. Text that the model still sees is not searched.",
            "已移除的内容中没有匹配项。模型仍能看到的内容不在搜索范围内。",
        )
    return Rows(
        rows=[_hit_row(hit, asked.language) for hit in (*found.hits, *found.related)],
        total=None,
        previous=max(0, asked.skip - DEFAULT_HITS) if asked.skip else None,
        next=asked.skip + DEFAULT_HITS if found.more else None,
        note=note,
        is_incomplete=found.incomplete,
    )


def original(session: OpenSession, asked: Asked) -> Reading:
    page = recall.page_for_a_person(session, asked.target, asked.skip, PAGE_CHARACTERS)
    note = ""
    if change := page.stale:
        note = asked.language.pick(
            f"{change.path} was changed later, in turn {change.turn}.",
            f"{change.path} 之后在第 {change.turn} 轮被修改过。",
        )
    return Reading(
        text=page.text,
        next=page.next_offset,
        note=note,
        image=page.image and page.image.get("attachment"),
        restore=None if page.session else offers.restore(session, asked.target, asked.language),
    )


def _item_row(item: RemovedItem, language: Language) -> Row:
    by = [kind_label(item.operation.kind, language)] if item.operation else []
    return Row(
        key=item.ref or f"{item.seq} {item.source}",
        turns=f"T{item.turn}",
        title=item.opening or item.source,
        tags=[kind_name(item.kind, language), *by],
        tokens=item.tokens,
        opens=Link(look="original", target=item.ref) if item.ref else None,
    )


def _hit_row(hit: Hit, language: Language) -> Row:
    say = language.pick
    elsewhere = [say("Another session", "其他会话"), hit.time[:10]] if hit.time else []
    return Row(
        key=f"{hit.passage_ref} {hit.offset} {hit.match}",
        turns=f"T{hit.turn}",
        title=kind_name("prompt" if hit.source == "user" else hit.source, language),
        tags=[say("Changed since", "此后已修改")] * bool(hit.stale) + elsewhere,
        passage="\n…\n".join(passage.text for passage in hit.passages),
        opens=Link(look="original", target=hit.passage_ref),
    )
