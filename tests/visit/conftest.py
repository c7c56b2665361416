import base64
import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from wdro_viz.visit import Site, arrival, respond
from wdro_viz.visit.wire import encode


class Visitor:
    """What web/visit.js does, without a browser. Everything crosses as JSON."""

    def __init__(self, link, **site):
        self.options, self.files = site, {}
        self.restart()
        page, _, query = link.partition("?")
        self._ask(arrival(page, query))

    def restart(self):
        self.site = Site(**self.options)

    def _ask(self, request):
        messages = [
            json.loads(encode(message)) for message in respond(json.loads(json.dumps(request)), self.site)
        ]
        if messages[0]["kind"] == "needs":
            key, offset = messages[0]["key"], messages[0]["offset"]
            piece = base64.b64encode(self.files[key][offset : offset + 1000]).decode()
            return self._ask(request | {"piece": {"key": key, "offset": offset, "bytes": piece}})
        self.screen, self.messages = messages[0], messages
        self.panels = {name: panel for each in messages for name, panel in each.get("panels", {}).items()}
        return self

    def send(self, *events, **extras):
        return self._ask({"id": 1, "state": self.screen["state"], "events": list(events), **extras})

    def do(self, type_, /, **arguments):
        return self.send({"type": type_, **arguments})

    def set(self, **values):
        return self.send(*({"type": "set", "name": name, "value": value} for name, value in values.items()))

    def offer(self, content, name="mine.csv"):
        key = str(len(self.files))
        self.files[key] = content.encode() if isinstance(content, str) else content
        return {"key": key, "name": name, "size": len(self.files[key])}

    def upload(self, content, setting="table"):
        return self.do("dialog", name=setting).do("table-file", value=self.offer(content)).do("table-use")

    def elements(self, within=None):
        for element in self.screen["elements"] if within is None else within:
            yield element
            yield from self.elements(element.get("children", []))

    def element(self, key, type_):
        return next((each for each in self.elements() if (each["key"], each["type"]) == (key, type_)), None)

    @property
    def words(self):
        shown = [*self.elements(), *self.panels.values()]
        return " ".join(each.get("html", "") + each.get("label", "") for each in shown)

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.screen["link"]).query))


@pytest.fixture
def visitor():
    return Visitor
