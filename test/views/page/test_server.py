"""The guards of the local page, against a server that the test starts."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from har_ros.errors import HarError
from har_ros.views.page.server import json_route, serving


@pytest.fixture(scope="module")
def server():
    with serving("live.html", [json_route("POST", "/echo", lambda text: text)]) as address:
        yield urlsplit(address)


def ask(server, path, body=None, **headers):
    connection = HTTPConnection(server.netloc)
    connection.request("POST" if body else "GET", path, body, headers)
    answer = connection.getresponse()
    connection.close()
    return answer


def test_it_listens_on_loopback_with_a_new_token_each_time(server):
    with serving("live.html", []) as other:
        assert urlsplit(other).path != server.path
    assert server.hostname == "127.0.0.1"
    assert len(server.path) > 32


def test_the_page_and_its_files_come_under_a_strict_policy(server):
    for name, kind in (("", "text/html"), ("live/main.js", "text/javascript")):
        answer = ask(server, server.path + name)
        policy = answer.headers["Content-Security-Policy"]
        assert (answer.status, answer.headers.get_content_type()) == (200, kind)
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert answer.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/", "/live/main.js", "/echo", "/wrong/", "/%C3%A9/", "//"])
def test_nothing_is_served_without_the_token(server, path):
    assert ask(server, path).status == 403


@pytest.mark.parametrize("path", ["../server.py", "%2e%2e/server.py", "shared/", "server.py"])
def test_no_other_file_is_served(server, path):
    assert ask(server, server.path + path).status == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # through SSH
        ({"Host": "example.org"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Host": "localhost:80@example.org"}, 403),
        ({"Origin": "http://example.org"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_must_be_its_own(server, headers, status):
    assert ask(server, f"{server.path}echo", '{"text": "a"}', **headers).status == status


@pytest.mark.parametrize("body", ["{", "[]", '{"other": 1}'])
def test_a_bad_request_is_refused(server, body):
    assert ask(server, f"{server.path}echo", body).status == 400


def test_a_port_in_use_gets_one_line(server):
    with pytest.raises(HarError, match="in use; give another --port"), serving("", [], server.port):
        pass
