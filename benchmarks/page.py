"""`har view` on ten hours, in Chromium: the first picture, scrubbing, saving and memory."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from bench import Bench
from workloads import har, write_stream

from har_ros.evaluation.findings import ResultTable

# Drags over the strip of the whole recording, and times each move until its picture is drawn.
_SCRUB = """async (shares) => {
  const [canvas, side] = ["timeline", "side"].map((id) => document.getElementById(id));
  const box = canvas.getBoundingClientRect(), times = [];
  for (const share of shares) {
    const began = performance.now(), clientX = box.left + 60 + share * (box.width - 70);
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY: box.bottom - 9 }));
    do await new Promise(requestAnimationFrame); while (side.ariaBusy === "true");
    times.push(performance.now() - began);
  }
  return times;
}"""


def page(bench: Bench, scratch: Path) -> ResultTable:
    from playwright.sync_api import sync_playwright

    hours = 0.5 if bench.quick else 10
    table = write_stream(bench.raw("msr-daily"), hours, scratch / "view.csv")
    har("convert", table, bag := scratch / "viewed.mcap")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        columns = [_measure(browser.new_page(), path, hours) for path in (table, bag)]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return ResultTable(f"har view, {hours:g} h at 30 Hz", ["Measure", "CSV", "MCAP"], rows)


def _measure(tab: Any, path: Path, hours: float) -> dict[str, str]:
    figures = {}
    tab.set_default_timeout(3_600_000)
    began = time.monotonic()

    def seconds() -> str:
        return f"{time.monotonic() - began:.1f} s"

    with _viewing(tab, path, "--at", 0.9 * hours * 3600):
        figures["First picture, with --at near the end"] = seconds()
    began = time.monotonic()
    with _viewing(tab, path) as pid:
        figures["First picture"] = seconds()
        figures["Jump to picture while reading, median and 95%"] = _scrub(tab)
        tab.locator("#progress", has_not_text="Reading").wait_for()
        figures["All read"] = seconds()
        tab.locator("#progress", has_text="Model").wait_for()
        figures["All predicted"] = seconds()
        tab.keyboard.press("0")
        figures["Jump to picture after that"] = _scrub(tab)
        tab.get_by_role("button", name="Accept all shown").click()
        tab.locator("#saved.good").wait_for()
        labels = tab.inner_text("#counts").partition(" ·")[0]
        tab.locator("li.label button").first.click()
        began = time.monotonic()
        tab.keyboard.press("x")
        tab.wait_for_function("(was) => !counts.textContent.startsWith(was)", arg=labels)
        figures["Saving one change"] = f"{time.monotonic() - began:.2f} s, among {labels}"
        status = Path(f"/proc/{pid}/status").read_text()
        peak_kb = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
        heap = tab.context.new_cdp_session(tab).send("Runtime.getHeapUsage")["usedSize"]
        figures["Server's peak memory"] = f"{peak_kb / 1024:.0f} MB"
        figures["Page's memory at the end"] = f"{heap / 2**20:.0f} MB"
    tab.close()
    return figures


@contextmanager
def _viewing(tab: Any, *arguments: object) -> Iterator[int]:
    """Start the command, and yield its process id once the first picture is drawn."""
    command = [sys.executable, "-m", "har_ros", "view", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as view:
        assert view.stdout
        try:
            tab.goto(view.stdout.readline().split()[-1], wait_until="commit")
            tab.wait_for_function("() => window.side?.ariaBusy === 'false'")
            yield view.pid
        finally:
            view.terminate()


def _scrub(tab: Any) -> str:
    box = tab.locator("#timeline").bounding_box()
    tab.mouse.move(box["x"] + 100, box["y"] + box["height"] - 9)
    tab.mouse.down()
    times_ms = tab.evaluate(_SCRUB, np.random.default_rng(0).random(100).tolist())
    tab.mouse.up()
    return "{:.0f} ms, {:.0f} ms".format(*np.percentile(times_ms, [50, 95]))
