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
        """What the queue would send for this comment as it stands now."""
        token = re.search(r'name="token" value="(\w+)"', self.get("try").text)[1]
        return {"token": token, "seen": json.dumps([id, self.bot.store.actions.comment_on(id).revision]), **fields}

    def decide(self, id, **fields):
        return requests.post(self.url, self.form(id, **fields))

    def run(self):
        assert self.daemon.run_once()
