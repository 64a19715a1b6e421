"""The page, in a real browser, from a local file."""

import io
import shutil

import pytest
from fontTools.ttLib import TTFont

from weighin.report.fonts import cjk_font

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@pytest.mark.parametrize("width", [390, 1280])
def test_no_request_no_error_and_no_sideways_scroll(browser, awkward_folder, awkward_names, width):
    page, address = (
        browser.new_page(viewport={"width": width, "height": 800}),
        (awkward_folder / "report.html").as_uri(),
    )
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].map(one => one.naturalWidth > 0)") == [True] * 10
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(one => one.status))") == [
        "loaded"
    ]
    assert page.locator("script").count() == 0
    assert set(awkward_names) <= set(page.locator("td").all_inner_texts())
    page.close()


def test_the_embedded_font_has_the_pages_chinese_and_no_more():
    assert set(map(chr, TTFont(io.BytesIO(cjk_font("T 温度（℃）"))).getBestCmap())) == set("温度（）")
    assert cjk_font("Temperature (°C)") == b""
