"""Labelling in real Chromium. No test depends on what the shipped model calls things."""

import csv
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from browsing import ADDRESS, chromium, expect, tab
from waiting import DEADLINE_S, wait_until

from har_ros.cli.main import main
from har_ros.models import load_model
from har_ros.recordings import load_motions, open_recording, write_recording
from har_ros.sensors.simulated import Person, simulate

HTML = '<img src=x onerror="alert(1)"><b>a</b>'
FORMULA = "=1+1"


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def name(page, text):
    press(page, "n")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.insert_text(text)
    press(page, "Enter")


def test_a_stream_is_labelled_from_proposals_reloaded_and_trained_on(browser, data, tmp_path):
    stream = open_recording(data / "utkinect.zip/utkinect/joints/joints_s02_e01.txt")
    path, side = tmp_path / "s02.csv", tmp_path / "s02.labels.csv"
    write_recording((replace(frame, labels=()) for frame in stream.frames()), path)
    command = [sys.executable, "-m", "har_ros", "view", path, "--at", "10"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as view:
        try:
            with tab(browser, ADDRESS.search(view.stdout.readline())[0]) as page:
                expect(page.locator("#time b")).to_have_text("0:10.0")
                expect(page.locator("#progress")).to_have_text("Model: fusion")
                named = page.locator("li.prediction:not(:has-text('needs a name')) bdi")
                proposals = named.all_text_contents()
                assert len(proposals) > 4 and not side.exists()

                # Reject the first, rename the second, and accept the third.
                named.first.click()
                press(page, "x")
                expect(named).to_have_count(len(proposals) - 1)
                named.first.click()
                name(page, "stroll")
                expect(named).to_have_count(len(proposals) - 2)
                named.first.click()
                press(page, "a")
                expect(page.locator("li.label")).to_have_count(2)
                assert [row["label"] for row in rows(side)] == ["stroll", proposals[2]]

                page.get_by_role("button", name="Accept all shown").press("Enter")
                expect(named).to_have_count(0)
                page.reload()
                labels = ["stroll", *proposals[2:]]
                expect(page.locator("li.label bdi")).to_have_text(labels)
                expect(page.locator("#progress")).to_have_text("Model: fusion")
                expect(named).to_have_count(0)
                press(page, "Home", "d")
                expect(page.locator("#list [aria-current] small")).to_have_class("cut doubtful")
        finally:
            view.send_signal(signal.SIGTERM)
            view.wait(DEADLINE_S)
    assert [row["label"] for row in rows(side)] == labels
    assert main(["train", str(path), "--method", "postures", "-o", str(tmp_path / "m.npz")]) == 0
    assert set(load_model(tmp_path / "m.npz").labels) >= set(labels)


def test_labels_are_made_by_keys_and_by_dragging_and_stay_text(browser, review, tmp_path):
    path, side = tmp_path / "<i>a.csv", tmp_path / "<i>a.labels.csv"
    scene = simulate([Person([("wave", 2.0)] * 2, pause_s=2.0)], rate_hz=10)
    write_recording((replace(frame, labels=()) for frame in scene), path)
    address = review(path).address

    def saved(count):
        wait_until(lambda: len(rows(side)) == count)
        return [(float(row["start"]), float(row["end"]), row["label"]) for row in rows(side)]

    with tab(browser, address) as page:
        expect(page.locator("#time span")).to_have_text("of 0:09")
        press(page, "m")
        name(page, HTML)
        assert saved(1) == [(pytest.approx(2, abs=0.5), pytest.approx(4, abs=0.5), HTML)]
        press(page, "Home", "i", "Shift+ArrowRight", "o", "1")
        assert saved(2)[1] == (0, 1, HTML)
        press(page, "Control+z")
        expect(page.locator("li.label")).to_have_count(1)
        assert len(rows(side)) == 1

        box = page.locator("#timeline").bounding_box()

        def drag(*times_s):
            for step, time_s in zip((page.mouse.down, page.mouse.up), times_s, strict=True):
                page.mouse.move(box["x"] + 54 + (box["width"] - 54) * time_s / 9.9, box["y"] + 44)
                step()

        drag(6, 8)
        expect(page.get_by_label("Name", exact=True)).to_be_focused()
        page.keyboard.insert_text(FORMULA)
        press(page, "Enter")
        expect(page.locator("li.label bdi")).to_have_text([HTML, FORMULA])
        drag(8, 9)
        wait_until(lambda: saved(2)[1][1] > 8.5)
        assert saved(2)[1] == (
            pytest.approx(6, abs=0.05),
            pytest.approx(9, abs=0.05),
            f"'{FORMULA}",
        )

        # As from another tab or program.
        side.write_text(side.read_text() + "0,1,theirs,\n")
        expect(page.locator("li.label bdi")).to_have_text(["theirs", HTML, FORMULA])
        press(page, "Control+z")
        expect(page.locator("#toast")).to_contain_text("nothing was overwritten")
        press(page, "t")
        expect(page.locator("#lessons bdi")).to_have_text(["theirs", HTML, FORMULA])
        expect(page.locator("#name")).to_have_text(path.name)
        assert page.locator("img[src=x], bdi *, h1 *").count() == 0
    assert [span.label for span in load_motions(path)[0].spans] == ["theirs", HTML, FORMULA]
