"""The daemon under seeded faults and kills. TRIAGIST_SOAK=full runs 2,000 reports and 50 kills."""

import os
import random
import re
import time
from collections import Counter
from itertools import islice

from adapters.synthetic.stories import stories
from tests.doubles.base import Fault
from tests.harness import Bot, eventually, synthetic_history

REPORTS, KILLS = (2000, 50) if os.environ.get("TRIAGIST_SOAK") == "full" else (80, 4)
TIMEOUT = 2
FAULTS = [Fault("error"), Fault("error", True), Fault("disconnect"), Fault("disconnect", True)]
SLOW_FAULTS = [Fault("stall", seconds=TIMEOUT + 0.2), Fault("stall", True, TIMEOUT + 0.2), Fault("rate-limit")]


class Weather:
    """Spoils requests, and notes for each post which reports were hidden before the recheck for it began."""

    def __init__(self, double):
        self.double, self.chance = double, random.Random(2)
        self.stormy = True
        self.hidden, self.long_hidden, self.forbidden, self.faults = set(), set(), {}, Counter()

    def __call__(self, request):
        posting = self.double.is_comment_post(request)
        if posting:
            self.forbidden[int(re.findall(r"\d+", request.path)[-1])] = self.long_hidden
            self.long_hidden = set(self.hidden)
        if not self.stormy or self.chance.random() > (0.12 if posting else 0.002):
            return None
        fault = self.chance.choice(SLOW_FAULTS if self.chance.random() < 0.15 else FAULTS)
        self.faults[fault.kind, fault.landed] += 1
        return fault

    def hide(self, id):
        with self.double.lock:
            self.double.hide(id)
            self.hidden.add(id)


def test_soak(double, tmp_path):
    double.load(synthetic_history(160))
    settings = {"hourly_cap": 10**6, "settle_seconds": 0.5}
    bot = Bot(
        tmp_path,
        double,
        base={"site": {"port": 0}},
        comments=settings,
        tracker={"timeout_seconds": TIMEOUT},
        assignees={"precision": 0},
    )
    assert bot.once()
    double.fault = weather = Weather(double)
    chance, told, filed = random.Random(1), stories(2), []

    def file_some(count):
        for story in islice(told, count):
            text = chance.choice(filed[-10:])[1] if filed and chance.random() < 0.2 else (story.title, story.body)
            filed.append((double.file(*text, story.reporter, story.component), text))
            if chance.random() < 0.06:
                weather.hide(chance.choice([id for id, _ in filed[-10:]] + [chance.randrange(140, 160)]))

    def posted():
        return bot.store.actions.counts().get("posted", 0)

    for _ in range(KILLS):
        batch, before = REPORTS // KILLS, posted()
        file_some(batch // 2)
        with bot.running():
            eventually(lambda: posted() > before, 120)  # noqa: B023
            file_some(batch - batch // 2)
            goal, deadline = before + chance.randrange(batch), time.monotonic() + 10
            eventually(lambda: posted() >= goal or time.monotonic() > deadline)  # noqa: B023
            time.sleep(chance.random() / 10)
    weather.stormy = False
    bot.let_unknown_writes_settle()
    eventually(lambda: bot.once() and not bot.store.actions.counts().keys() & {"ready", "sending"}, 900)

    store, comments = bot.store, {id: double.bot_comments(id) for id, _ in filed}
    for id in comments.keys() - weather.hidden:
        speaks = store.suggestions.suggestion(id).speaks
        assert len(comments[id]) == speaks or store.actions.comment_on(id).note == "overtaken", id
    for id, texts in comments.items():
        assert len(texts) <= 1, id
        named = {id, *map(int, re.findall(r"(?:bug|issue) (\d+)", texts[0]))} if texts else set()
        assert not named & weather.forbidden.get(id, set()), id
    assert sum(map(len, comments.values())) > 0.8 * REPORTS
    assert weather.hidden and weather.faults
    assert "Traceback" not in bot.log()
