"""`console` is a tab of a real Chromium, signed in as admin. `browse` opens others, as anyone and in any language."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.api import PASSWORD
from tests.support.browser import FLAGS, PATIENCE_MS, sign_in
from tests.support.programs import installed


@pytest.fixture(scope="module")
def chromium():
    program = installed("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def browse(chromium, stack, api):
    """The test fails if a script of any tab throws, or breaks the content security policy."""
    contexts, trouble = [], []

    def open_tab(username="admin", password=PASSWORD, **options):
        context = chromium.new_context(base_url=stack.url, **{"locale": "en-GB"} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: trouble.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and trouble.append(line.text))
        page = context.new_page()
        return sign_in(page, username, password) if username else page

    yield open_tab
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def console(browse):
    return browse()
