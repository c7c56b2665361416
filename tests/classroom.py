"""A server in classroom mode, and phones that speak to it as ui/phone.js does. For tests and benchmarks."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests import harness

# As --classroom does, but on loopback, so that no test opens a port to the network.
COMMAND = ("WDRO_VIZ_CLASSROOM=1", sys.executable, "-m", "wdro_viz")


@contextmanager
def serve(*settings: str) -> Iterator[tuple[harness.Server, str]]:
    """The server, and the teacher's link. `settings` are for its environment."""
    with harness.serve(["env", *settings, *COMMAND]) as server:
        deadline = time.monotonic() + 60
        while not (link := re.search(r"http\S+/teach/\S+\n", server.log.read_text())):
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.05)
        yield server, link[0].strip()
        assert "Traceback" not in server.log.read_text()


class Phone:
    """Notes when each step's words and first chart arrive."""

    def __init__(self, socket) -> None:
        self.socket, self.request, self.ballot = socket, 0, ""
        self.step, self.words_at, self.chart_at = 0, {}, {}
        threading.Thread(target=self._listen, daemon=True).start()
        self._ask([])

    def _ask(self, events: list) -> None:
        self.request += 1
        self.socket.send(json.dumps({"id": self.request, "events": events, "drawn": None}))

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for text in self.socket:
                if heading := re.search(r"<small>(\d+) of", text):
                    self.step = int(heading[1])
                    self.ballot = (re.search(r'"ballot":"(.*?)"', text) or [None, ""])[1]
                    self.words_at.setdefault(self.step, time.time())
                if '"kind":"part"' in text:
                    self.chart_at.setdefault(self.step, time.time())

    def vote(self, answer: object) -> None:
        self._ask([{"type": "vote", "ballot": self.ballot, "value": answer}])


@contextmanager
def phones(server: harness.Server, count: int) -> Iterator[list[Phone]]:
    address = f"ws://localhost:{server.port}/class-socket"
    with ExitStack() as stack:
        yield [
            Phone(
                stack.enter_context(
                    connect(address, proxy=None, additional_headers={"Cookie": f"wdro-voter={at}"})
                )
            )
            for at in range(count)
        ]


def wait_until(condition, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.02)
