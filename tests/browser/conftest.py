"""One Chromium for all tests, and reports of real jobs to open in it."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from lake import Lake
from shop import Shop

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def tab():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not path:
        pytest.fail("chromium is not on PATH, and CHROMIUM names no other", pytrace=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser.new_page(offline=True)
        browser.close()


@pytest.fixture(scope="session")
def shop(tarn, tmp_path_factory):
    return Shop(Lake(tarn, tmp_path_factory.mktemp("shop")))


@pytest.fixture
def visit(tab):
    """Opens a page. The test fails if the page asks for anything, or reports any fault."""
    opened, requested, faults = [], [], []
    listeners = {
        "request": lambda request: requested.append(request.url),
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: faults.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path, width=1400, scheme="light"):
        opened.append(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(opened[-1])
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (requested, faults) == (opened, [])
