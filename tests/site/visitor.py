import html
import json
import re
from dataclasses import dataclass

import requests


@dataclass
class Visitor:
    """Uses a running site over HTTP, and can reach behind it."""

    url: str
    bot: object
    double: object
    daemon: object
    original: int
    copy: int

    def get(self, path="", **query):
        return requests.get(self.url + path, query)

    def form(self, id, **fields):
        """What the inbox would send for this comment as it stands now."""
        token = re.search(r'name="token" value="(\w+)"', self.get("try").text)[1]
        return {"token": token, "seen": json.dumps([id, self.bot.store.actions.comment_on(id).revision]), **fields}

    def decide(self, id, **fields):
        return requests.post(self.url, self.form(id, **fields))

    def post(self, path="", **fields):
        token = re.search(r'name="token" value="(\w+)"', self.get("try").text)[1]
        headers = {} if path else {"Accept": "application/json"}
        return requests.post(self.url + path, {"token": token, **fields}, headers=headers)

    def seen(self, id):
        """How the report's entry, as it stands now, names it in its forms."""
        return self.token_in(self.get("entry", id=id).text)

    def token_in(self, page):
        return html.unescape(re.findall(r'name="report" value="([^"]+)"', page)[-1])

    def act(self, id, **fields):
        return self.post(report=self.seen(id), **fields)

    def listed(self, path="", **query):
        return [int(id) for id in re.findall(r'<li data-report="(\d+)"', self.get(path, **query).text)]

    def run(self):
        assert self.daemon.run_once()
