"""Messages against real servers."""

import json
import logging
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from carers import Broker, Inbox, Webhook, free_port
from waiting import wait_until

from har_ros.care.messages import Address, Message, MessageSettings, Messenger, read_addresses
from har_ros.care.messages.outbox import Outbox, Waiting
from har_ros.cli.main import main
from har_ros.errors import HarError
from har_ros.recognition.safety import Alert

FALL, RECOVERED = (
    Alert(kind, kind, 1, 0.9, 0, 0, 0, "", (0, 0, 0), "", incident="fall")
    for kind in ("fall", "recovered")
)


@pytest.fixture
def hook():
    with Webhook() as hook:
        yield hook


@pytest.fixture
def carers(tmp_path):
    return tmp_path / "carers.txt"


@pytest.fixture
def running(carers, tmp_path):
    @contextmanager
    def running(*urls, path=tmp_path / "state" / "messages.json"):
        if urls:
            carers.write_text("\n".join(urls))
        with closing(Messenger(MessageSettings("hall"), {"notify": carers}, path)) as messenger:
            yield messenger

    return running


def titles(server):
    return [text.splitlines()[0] for text in server.received]


class TestFile:
    URL = "json://127.0.0.1/a#b"

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    @pytest.mark.parametrize("line", ["{}", "  {}\t", "'{}'", '"{}"  # José', "{0}\r\n{0}"])
    def test_it_is_read_as_people_save_it(self, carers, encoding, line):
        text = f"# María's phone\r\n\r\n{line.format(self.URL)}\r\n#{self.URL}/old"
        carers.write_bytes(text.encode(encoding))
        assert read_addresses(carers) == [Address("line 3 of carers.txt", self.URL)]

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (None, "No such file"),
            ("# nobody\n", "lists no address"),
            ("".join(f"json://127.0.0.1/{n}\n" for n in range(33)), "at most 32"),
            ("x" * 100_000, "too long"),
        ],
        ids=["missing", "empty", "many", "long"],
    )
    def test_a_bad_one_is_refused(self, carers, text, cause):
        if text:
            carers.write_text(text)
        with pytest.raises(HarError, match=cause):
            read_addresses(carers)

    @pytest.mark.parametrize(
        "url", ["s3cret", "nosuch://s3cret", "tgram://s3cret", f"{URL}/s3cret {URL}"]
    )
    def test_a_bad_line_is_named_but_not_repeated(self, url, caplog):
        caplog.set_level(logging.DEBUG)
        with pytest.raises(HarError, match="line 2 is not one URL") as error:
            Address("line 2", url).check()
        assert "s3cret" not in f"{error.value} {caplog.text} {Address('line 2', url)}"


class TestCommand:
    def test_it_reaches_every_kind_of_service(self, carers, hook, tmp_path, capsys):
        with Broker(tmp_path).start() as broker, Inbox() as inbox:
            carers.write_text("\n".join(server.url for server in (broker, inbox, hook)))
            assert main(["notify", str(carers)]) == 0
            wait_until(lambda: broker.received)
        assert titles(broker) == titles(hook) == [mail["Subject"] for mail in inbox.received]
        assert titles(hook) == ["Test from har_ros"]
        assert capsys.readouterr().out.count("sent to line") == 3

    def test_it_names_the_lines_that_fail_and_no_secret(self, carers, hook, capsys):
        closed = f"://user:s3cret@127.0.0.1:{free_port()}/s3cret"
        lines = [f"mqtt{closed}", hook.url, f"json{closed}", f"ntfy{closed}?mode=private"]
        carers.write_text("\n".join(lines))
        assert main(["notify", str(carers)]) == 1
        out, error = capsys.readouterr()
        assert out == "sent to line 2 of carers.txt\n"
        assert error.count("cannot be reached") == error.count("Connection") == 3
        assert "s3cret" not in error

    def test_a_url_in_place_of_the_file_is_not_repeated(self, capsys):
        assert main(["notify", "json://127.0.0.1/s3cret"]) == 1
        assert capsys.readouterr().err == (
            "har: a URL holds secrets: put it in a file, and name the file\n"
        )


def test_a_reason_survives_another_send_ending_at_that_moment(monkeypatch):
    # Taking a handler off a logger makes it skip the next one, for a line that is under way.
    monkeypatch.setattr(logging.getLogger("apprise"), "addHandler", lambda _: None)
    with pytest.raises(HarError, match="Connection"):
        Address("line 1", f"json://127.0.0.1:{free_port()}").send(Message("Fall", "text"))


def test_a_broker_that_lets_nobody_in_is_no_success(tmp_path):
    with Broker(tmp_path).start(lets_in=False) as broker, pytest.raises(HarError, match="line 1"):
        Address("line 1", f"{broker.url}?rto=1").send(Message("Fall", "text"))


def test_text_stays_text_in_an_email():
    with Inbox() as inbox:
        Address("", f"{inbox.url}&format=html").send(Message("Küche <b>", "<a href=x>台所</a>"))
    (mail,) = inbox.received
    assert mail["Subject"] == "Küche <b>"
    assert "&gt;台所&lt;/a" in mail.get_body(["html"]).get_content()


def test_messages_come_once_and_in_order_after_an_outage(running, hook):
    hook.status = 503
    with running(hook.url) as messenger:
        messenger.look([FALL], time.time())
        messenger.look([FALL, RECOVERED], time.time())
        (fault,) = wait_until(lambda: messenger.faults)
        assert "line 1 of carers.txt" in fault
        assert "503" in fault
        hook.status = 200
        wait_until(lambda: not messenger.waiting)
        assert messenger.faults == []
    assert titles(hook) == ["Fall (hall)", "Up again (hall)"]


def test_a_restart_sends_only_what_a_hung_service_lacks(running, hook, tmp_path):
    path = tmp_path / "state" / "messages.json"
    with Webhook() as hung:
        hung.answering.clear()
        hung.status = 503
        with running(hung.url, "nosuch://s3cret", hook.url) as messenger:
            messenger.look([FALL], time.time())
            messenger.look([FALL, RECOVERED], time.time())
            wait_until(lambda: path.exists() and path.read_text().count('"sent_to": ["') == 2)
            assert len(hook.received) == 2
            assert "line 2" in wait_until(lambda: messenger.faults)[0]
        assert path.stat().st_mode & 0o077 == 0
        assert "s3cret" not in path.read_text()
        with Webhook() as mended, running(mended.url, hook.url) as messenger:
            messenger.look([FALL, RECOVERED], time.time())
            wait_until(lambda: not messenger.waiting)
    assert titles(hook) == titles(mended) == ["Fall (hall)", "Up again (hall)"]


def test_messages_wait_for_a_file_that_is_missing(running, carers, hook):
    with running() as messenger:
        messenger.look([FALL], time.time())
        assert "No such file" in wait_until(lambda: messenger.faults)[0]
        carers.write_text(hook.url)
        messenger.look([FALL, RECOVERED], time.time())
        wait_until(lambda: len(hook.received) == 2)


def test_a_file_in_a_home_that_does_not_exist_is_a_fault():
    lists = {"notify": Path("~no-such-user/carers.txt")}
    with closing(Messenger(MessageSettings(), lists, None)) as messenger:
        assert "home directory" in wait_until(lambda: messenger.faults)[0]


def test_a_disk_that_cannot_be_written_stops_no_message(running, hook, carers):
    with running(hook.url, path=carers / "messages.json") as messenger:
        messenger.look([FALL], time.time())
        wait_until(lambda: hook.received)
        assert "cannot save" in wait_until(lambda: messenger.faults)[0]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"version": 2}', json.dumps({"version": 1, "told": {"fall": {}}})]
)
def test_a_damaged_file_is_kept_and_open_alerts_are_sent_again(running, hook, tmp_path, text):
    (tmp_path / "messages.json").write_text(text)
    with running(hook.url, path=tmp_path / "messages.json") as messenger:
        messenger.look([FALL], time.time())
        wait_until(lambda: hook.received)
    (kept,) = tmp_path.glob("*.bad")
    assert kept.read_text() == text
    assert kept.name in messenger.damage


def test_a_long_outage_keeps_the_calls_for_help_and_the_last_reminder():
    outbox = Outbox(lambda: None)
    outbox.add(Waiting("fall", "", urgent=True, reminder=False))
    for n in range(500):
        outbox.add(Waiting("sensor", "", urgent=False, reminder=False))
        outbox.add(Waiting(f"reminder {n}", "", urgent=True, reminder=True))
    assert len(outbox.waiting) == 200
    assert [one.title for one in outbox.waiting if one.urgent] == ["fall", "reminder 499"]
