import pytest

from dsh_ebb import write_report
from tests.audit.logs import compacted, failed_compaction, store

HOSTILE = "</title><img src=x onerror=alert(1)>"


@pytest.fixture
def show(page, tmp_path):
    """Opens a script's report, and fails if the page asks for anything more or complains."""
    report, requests, complaints = tmp_path / "report.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def show(script, session="s", cwd="/projects/a", **options):
        write_report(store(tmp_path, session, script, cwd=cwd), report, **options)
        page.goto(report.as_uri())
        assert (requests, complaints) == ([report.as_uri()], [])

    return show


def brightness(page, selector, style):
    colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{style}")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / (3 * 255)


def test_the_chart_the_map_and_the_history_are_drawn(page, show):
    show(failed_compaction(compacted(2).turn("More.")))
    assert page.locator("h2").all_inner_texts() == ["Context over time", "Today's map", "History"]
    fills = page.locator("polygon").evaluate_all("areas => areas.map(area => getComputedStyle(area).fill)")
    assert len(set(fills)) == len(fills) == page.locator(".legend li").count() > 3
    assert page.locator("polygon").first.bounding_box()["height"] > 200
    assert page.locator("circle").count() == page.locator(".history tbody tr").count() == 3
    assert page.locator("circle[data-hollow]").count() == 1
    assert "L3 · 1 block" in page.locator(".tiers").inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_the_colour_scheme(page, show, scheme):
    page.emulate_media(color_scheme=scheme)
    show(compacted())
    paper = brightness(page, "section", "backgroundColor")
    assert (paper > 0.5) == (scheme == "light")
    assert abs(paper - brightness(page, "h2", "color")) > 0.7
    assert abs(paper - brightness(page, ".dsh-ebb-chart text", "fill")) > 0.4


def test_a_mark_leads_to_its_row_even_among_the_earlier_ones(page, show):
    show(compacted(20))
    oldest = page.locator(".history tbody tr").last
    assert oldest.is_hidden()
    page.locator("circle").first.click()
    oldest.and_(page.locator(":target")).wait_for(state="visible")


def test_hostile_text_stays_text(page, show):
    script = compacted(tool="<img src=x>", words=HOSTILE).turn(HOSTILE).turn("中文 \ud83d \u202e")
    show(script, session='"><img src=x>', cwd="/<script>alert(1)</script>", with_text=True)
    assert page.locator("img, script").count() == 0
    assert page.locator("h1").inner_text() == HOSTILE
    assert page.title().startswith(HOSTILE)
    assert page.locator(".map td:last-child").all_inner_texts() == [HOSTILE, HOSTILE, "中文"]
    assert "<img src=x> ×1" in page.locator(".history").inner_text()


def test_the_policy_would_stop_markup_that_got_in(page, show):
    show(compacted())
    violated = page.evaluate("""() => new Promise(resolve => {
        document.addEventListener('securitypolicyviolation', event => resolve(event.effectiveDirective))
        document.body.append(Object.assign(new Image(), {src: 'data:,'}))
    })""")
    assert violated == "img-src"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_all_of_it_fits_a_phone(page, show, language):
    page.set_viewport_size({"width": 375, "height": 700})
    show(compacted(3), session="s" * 80, with_text=True, language=language)
    edges = "all => all.map(each => each.getBoundingClientRect()).flatMap(box => [box.left, box.right])"
    edges = page.locator("main *").evaluate_all(edges)
    assert (min(edges), max(edges) <= 375) == (0, True)
    assert page.locator("polygon").first.bounding_box()["width"] > 200
