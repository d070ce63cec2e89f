import base64
import io
import json
import re
import shutil

import numpy as np
import pytest
import soundfile

from seidkit import Event, save_page
from seidkit.output import open_output
from seidkit.views.page import write_page

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
EVENTS = [Event("speech", 0.7, 2.3, 0.9), Event("doorbell", 4, 4.6, 0.6, ("alarm", "doorbell")), Event(HOSTILE, 8, 11)]
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


def data(page, kind):
    return re.findall(rf'class="{kind}">([^<]*)</script>', page)


def test_the_page_holds_its_events_as_text_and_refers_to_nothing(sample, tmp_path):
    save_page(sample[:16_000], EVENTS, tmp_path / "a.html", sample_rate=16_000)
    page = (tmp_path / "a.html").read_text()
    assert json.loads(data(page, "facts")[0])["lanes"][2]["rows"] == [[[8, 11, 1, HOSTILE, HOSTILE]]]
    assert not re.search("<img|https?:", page)


def test_the_sound_is_late_by_the_lead_that_the_page_allows_for():
    click = np.zeros(48_000, np.float32)
    click[24_000] = 1
    write_page([(click, [])], page := io.StringIO(), sample_rate=48_000)
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(data(page.getvalue(), "sound")[0])))
    lead = float(re.search(r'"lead": ([\d.]+)', page.getvalue())[1])
    assert abs(samples).argmax() / rate - lead == pytest.approx(0.5, abs=0.001)


@pytest.fixture(scope="module")
def browser():
    api, chromium = pytest.importorskip("playwright.sync_api"), shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and afterwards checks that it neither complained nor fetched anything."""
    page, trouble = browser.new_page(viewport={"width": 1200, "height": 800}), []
    for happening in ("console", "pageerror", "dialog"):
        page.on(happening, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or trouble.append(request))

    def show(*recordings):
        with open_output(tmp_path / "page.html") as stream:
            write_page(recordings, stream, sample_rate=16_000)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def labels(page):
    return page.locator("td.label").all_text_contents()


def played(page, click):
    """The seconds of the recording that a click plays."""
    page.evaluate("() => { window.over = new Promise((done) => sound.addEventListener('pause', done)) }")
    click()
    return page.evaluate("over.then(() => [sound.played.start(0) - LOOK.lead, sound.currentTime - LOOK.lead])")


@pytest.mark.slow
def test_the_table_filters_and_sorts(show, sample):
    page = show((sample, EVENTS))
    assert labels(page) == ["speech", "doorbell", HOSTILE]
    page.click("th[data-key=score]")
    assert labels(page) == ["doorbell", "speech", HOSTILE]
    page.fill("#least", "0.8")
    assert (labels(page), page.text_content("#count")) == (["speech", HOSTILE], "2 of 3 events")
    page.fill("#least", "0")
    page.fill("#search", "ALARM")
    assert labels(page) == ["doorbell"]


@pytest.mark.slow
def test_a_click_on_a_bar_plays_that_event_and_stops(show, sample):
    page = show((sample, EVENTS))
    place = page.evaluate("({x: timeline.x(4.3), y: SPECTROGRAM + 4 + 1.5 * ROW})")
    start, end = played(page, lambda: page.click("#detail", position=place))
    assert start == pytest.approx(4, abs=0.01)
    assert 4.6 <= end < 16
    assert page.text_content("tr.chosen .label") == "doorbell"


@pytest.mark.slow
def test_a_click_on_another_recordings_row_opens_and_plays_it(show, sample, sample_path):
    page = show((sample[:16_000], []), (sample_path, EVENTS))
    assert played(page, lambda: page.click("td.label >> text=doorbell"))[0] == pytest.approx(4, abs=0.01)
    assert page.title() == str(sample_path)


@pytest.mark.slow
def test_a_long_recording_with_many_events_shows_only_a_window_of_them(show, sample):
    events = [Event("tick", at / 50, at / 50 + 0.01) for at in range(9000)] + [Event("bell", 194.3, 194.8)]
    page = show((np.tile(sample, 12), events))
    assert len(labels(page)) == 200
    page.click("#zoom-all")
    page.click("#detail", position=page.evaluate("({x: timeline.x(194.5), y: SPECTROGRAM + 4 + 1.5 * ROW})"))
    assert (page.text_content("tr.chosen .label"), len(labels(page)) <= 400) == ("bell", True)
    page.evaluate("timeline.look(190, 8)")
    page.evaluate("timeline.image([...document.querySelectorAll('.tile')].at(-1)).decode()")
    red = """(time) => {
        const treble = timeline.paint(time, 0.1, 1).getContext("2d").getImageData(0, 0, 1, 48).data;
        return Math.max(...treble.filter((_, at) => at % 4 == 0));
    }"""
    assert page.evaluate(red, 194.5) > 230 > 100 > page.evaluate(red, 193.7)
