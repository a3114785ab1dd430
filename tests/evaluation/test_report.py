import shutil

import pytest

from dst.dialogue import Dialogue, Turn
from dst.evaluation.metrics import measure
from dst.evaluation.report import render
from dst.prediction import Change, apply
from dst.schema import Schema, Slot

MARKUP = """</script><img src=x onerror="document.title='run'">{{ 7 * 7 }}"""
SCHEMA = Schema(slots={"hotel-area": Slot(), MARKUP: Slot()})
OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
OFFLINE += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def open_report(browser, folder, dialogues, predictions):
    file = folder / "report.html"
    file.write_text(render(measure(dialogues, predictions, SCHEMA), dialogues, predictions, "toy", MARKUP), "utf-8")
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))
    page.on("console", lambda message: events.append(message.text))
    page.goto(file.as_uri())
    return page, events


def test_the_report_filters_wrong_turns_and_shows_text_as_text(browser, tmp_path):
    turns = (Turn("", "Hello", {}), Turn("Where?", "North", {"hotel-area": "north"}))
    dialogues = [*(Dialogue(f"d{n}", turns) for n in range(60)), Dialogue(MARKUP, (Turn(MARKUP, MARKUP, {}),))]
    predictions = [*[[apply({}, [])] * 2] * 60, [apply({}, [Change(MARKUP, MARKUP, None, 0.99)])]]
    page, events = open_report(browser, tmp_path, dialogues, predictions)
    shown = page.locator("details:visible")
    assert shown.count() == 50
    assert page.locator("details[open] li.first").inner_text().split()[:2] == ["Where?", "North"]
    page.click("#more")
    assert shown.count() == 61
    page.fill("[name=words]", "D59")
    assert page.locator("output").inner_text() == "1 of 61 dialogues"
    page.select_option("[name=kind]", "extra")
    assert shown.count() == 0
    page.click("#labels a")
    assert shown.count() == 1
    assert shown.locator(".predicted").inner_text() == MARKUP
    page.click("#slots a:has-text('hotel-area')")
    assert page.locator("output").inner_text() == "60 of 61 dialogues"
    page.check("[name=doubted]")
    assert shown.count() == 0
    assert (page.title(), page.locator("img").count(), events) == (f"toy on {MARKUP}", 0, [])


def test_a_report_with_no_mistake_and_no_change(browser, tmp_path):
    page, events = open_report(browser, tmp_path, [Dialogue("d", (Turn("", "Hi", {}),))], [[apply({}, [])]])
    assert page.locator(".cards b").first.inner_text() == "100.00"
    assert (page.locator("output").inner_text(), events) == ("0 of 0 dialogues", [])
