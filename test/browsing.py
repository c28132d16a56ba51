"""The local page in real Chromium."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from waiting import DEADLINE_S

pytest.importorskip("aiohttp", reason="needs the view extra: run ./har test")

from playwright.sync_api import expect, sync_playwright

# Playwright itself turns off the sandbox, and Chromium's own calls home.
_FLAGS = ["--disable-gpu", "--disable-quic"]
ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/[\w-]+/")

expect.set_options(timeout=1000 * DEADLINE_S)


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs: apt install chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser,
    ):
        yield browser


@contextmanager
def tab(browser, address):
    """A page that must raise no error, break no rule of its policy, and ask nobody else."""
    page, faults = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.set_default_timeout(1000 * DEADLINE_S)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
    page.on("request", lambda it: it.url.startswith(address) or faults.append(it.url))
    page.goto(address)
    try:
        yield page
    finally:
        page.close()
    assert not faults
