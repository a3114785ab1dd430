import re

import pytest
from playwright.sync_api import expect

from serve.api import Api
from serve.settings import ServeSettings
from tests.serve.browser import chromium, listening, say

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def site(model):
    settings = ServeSettings(model="", limits={"message_characters": 100})
    with listening(Api(model, settings, "sesame").app) as url, chromium() as browser:
        yield browser, url


def unlock(page, key):
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Use key").click()


@pytest.fixture
def page(site):
    browser, url = site
    with browser.new_page() as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        unlock(page, "wrong")
        expect(page.get_by_role("alert")).to_have_text("That key is wrong.")
        unlock(page, "sesame")
        expect(page.locator("#model")).to_contain_text("toy@")
        yield page
    assert not errors and all(each.startswith(url) for each in requests)


def test_a_conversation_shows_state_evidence_and_confidence(page):
    say(page, "", "a room for 2 people")
    page.get_by_label("hotel-people").fill("4")
    # Two UTF-16 units, like an emoji, but unseen by the toy model.
    say(page, "which area ?", "\U000e0041 a hotel in the north")
    expect(page.locator("mark")).to_have_text(["2", "north"])
    expect(page.locator(".changes").last).to_have_text(re.compile(r"hotel-area north \d+%"))
    expect(page.get_by_label("hotel-area")).to_have_value("north")
    expect(page.get_by_label("hotel-people")).to_have_value("4")
    page.get_by_role("button", name="Start over").click()
    expect(page.locator(".message, #state .slot")).to_have_count(0)


def test_markup_stays_text_and_a_refused_turn_is_kept(page):
    markup = '"><img src=x><b id=injected>north</b> &amp;'
    page.get_by_label("taxi-time").fill(markup)
    say(page, markup, markup)
    expect(page.locator(".words")).to_have_text([markup, markup])
    expect(page.locator("img, #injected")).to_have_count(0)
    say(page, "", "a" * 101)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 100")
    expect(page.get_by_label("User", exact=True)).to_have_value("a" * 101)
    expect(page.locator(".words")).to_have_count(2)
