"""Real servers on loopback that stand for a carer's services. Each has a `url` and `received`."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from paho.mqtt import client as mqtt
from waiting import wait_until

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


class Webhook(ExitStack):
    """Answers with `status`, once `answering` is set."""

    def __init__(self):
        super().__init__()
        self.received, self.requests, self.status = [], 0, 200
        self.answering = threading.Event()
        self.answering.set()
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.requests += 1
                hook.answering.wait()
                if (status := hook.status) == 200:
                    hook.received.append(f"{sent['title']}\n{sent['message']}")
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = self.enter_context(ThreadingHTTPServer((HOST, 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.callback(server.shutdown)
        self.callback(self.answering.set)
        self.url = f"json://{HOST}:{server.server_port}/s3cret-path?rto=300"


class Inbox(ExitStack):
    """An SMTP server. `received` has whole e-mails."""

    def __init__(self):
        super().__init__()
        self.received = []
        server = Controller(self, HOST, free_port(), ready_timeout=60, server_hostname="localhost")
        server.start()
        self.callback(server.stop)
        self.url = f"mailto://{HOST}:{server.port}?from=robot@example.org&to=carer@example.org"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


class Broker(ExitStack):
    """mosquitto and a subscriber. Both are down until `start`."""

    def __init__(self, folder):
        super().__init__()
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs: apt install mosquitto")
        self.received, self._port, self._folder = [], free_port(), folder
        self.url = f"mqtt://{HOST}:{self._port}/s3cret/alerts"

    def start(self, *, lets_in=True):
        config = self._folder / "mosquitto.conf"
        config.write_text(f"listener {self._port} {HOST}\nallow_anonymous {str(lets_in).lower()}\n")
        broker = self.enter_context(subprocess.Popen([self._program, "-c", config]))
        self.callback(broker.kill)
        wait_until(self._listens)
        if lets_in:
            self._subscribe()
        return self

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self._port)) == 0

    def _subscribe(self):
        client, subscribed = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2), threading.Event()
        client.on_connect = lambda *_: client.subscribe("#", qos=2)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self.received.append(message.payload.decode())
        client.connect(HOST, self._port)
        client.loop_start()
        self.callback(client.loop_stop)
        self.callback(client.disconnect)
        wait_until(subscribed.is_set)
