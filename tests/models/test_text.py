"""Reports as people write them."""

import pytest

from models.text.clues import frame_in
from tests.models.world import World, keys

FORM = """### What version of Ledgerly are you running?
{}
### Does this reproduce with the latest nightly release?
### Please describe the expected behaviour and attach screenshots
- [x] I have searched existing issues and agree to the code of conduct
"""
TOPICS = ["printer spool", "kerning glyph", "locale decimal", "socket proxy", "theme contrast", "backup archive"]


@pytest.fixture
def world():
    world = World()
    for number in range(24):
        topic = TOPICS[number % 6]
        world.file(f"{topic} fault{number}", FORM.format(f"The {topic} misbehaves in case{number}."))
    return world


def first(suggestion):
    return suggestion.primary("duplicates").candidates[0]


def test_reports_that_share_only_a_form_do_not_match(world):
    assert keys(world.file("Telescope mount drifts", FORM.format("It drifts westward overnight.")), "duplicates") == []


@pytest.mark.parametrize(("title", "body"), [("", ""), ("Bug", FORM.format("")), ("???", "\n\n"), ("help", "")])
def test_a_report_that_says_nothing_matches_nothing_even_its_like(world, title, body):
    world.file(title, body)
    assert keys(world.file(title, body), "duplicates") == []


def test_a_report_filed_many_times_does_not_become_a_form(world):
    text = "Quota gauge overflows", "The gauge wraps to zero after a rebalance of cold archive shards."
    copies = [world.file(*text, reporter=f"user{number}") for number in range(15)]
    assert copies[-1].primary("duplicates").shown[0].reasons[0].kind == "copy"


def test_a_copy_is_named_though_the_originals_words_have_become_commoner(world):
    text = "Quota gauge overflows", "The gauge wraps to zero after a rebalance of cold archive shards."
    for number in range(100):
        world.file(f"Filler number{number}")
    original = world.file(*text)
    for number in range(3):
        world.close(world.file(*text, reporter=f"user{number}").id)
    assert [each.key for each in world.file(*text).primary("duplicates").shown] == [original.id]


def test_a_stack_frame_tells_two_like_reports_apart_and_is_the_reason(world):
    trace = "  at ledgerly.grid.CellCache.evictOldest(CellCache.java:{})\n  at ledgerly.grid.Viewport.scrollBy()"
    original = world.file("Window vanished", trace.format(10))
    world.file("Window vanished", "  at ledgerly.net.Socket.connect(Socket.java:10)")
    match = first(world.file("Window disappears", trace.format(99)))
    assert match.key == original.id
    assert (match.reasons[0].kind, match.reasons[0].words) == ("frame", ("ledgerly.grid.CellCache.evictOldest",))


def test_an_error_matches_whatever_its_numbers_and_paths(world):
    original = world.file("Build stops", "error MT5211: Native linking failed for /home/a/one.dll")
    match = first(world.file("Cannot deploy app", "error MT5211: Native linking failed for /tmp/b/two.dll"))
    assert (match.key, match.reasons[0].kind) == (original.id, "error")
    assert match.reasons[0].words[0].endswith("linking failed for")


def test_a_pasted_log_does_not_drown_the_description(world):
    log = "\n".join(f"12:00:{n % 60} [pool-{n}] io.w{chr(97 + n % 26)}{chr(97 + n // 26)}=ok" for n in range(600))
    original = world.file("Chart legend overlaps the axis", "The legend covers the axis labels of a narrow chart.")
    world.file("Slow startup", f"Launching takes ages.\n{log}")
    assert first(world.file("Legend covers axis", f"On narrow charts the labels are hidden.\n{log}")).key == original.id


@pytest.mark.parametrize(
    ("original", "other", "again"),
    [
        ("导出表格时程序崩溃", "登录页面无法显示验证码", "程序在导出表格的时候崩溃了"),
        ("印刷プレビューが真っ白になる", "検索結果の並び順がおかしい", "印刷プレビューに何も表示されない"),
        ("โปรแกรมค้างเมื่อบันทึกไฟล์", "เข้าสู่ระบบไม่ได้", "บันทึกไฟล์แล้วโปรแกรมค้าง"),
    ],
)
def test_languages_without_spaces(world, original, other, again):
    id = world.file(original).id
    world.file(other)
    assert first(world.file(again)).key == id


@pytest.mark.parametrize(
    ("line", "frame"),
    [
        ("  at Mono.Net.Stream.Read (Byte[] buffer) [0x0000] in <x>:0", "Mono.Net.Stream.Read"),
        ('  File "/srv/app/views.py", line 12, in render_page', "render_page"),
        ("#3  0x00007f3a in g_main_loop_run (loop=0x1) at gmain.c:40", "g_main_loop_run"),
        ("net/http.(*conn).serve(0xc2080, 0x1)", "net/http.(*conn).serve"),
        ("  4: core::panicking::panic_fmt", "core::panicking::panic_fmt"),
        ("at least it starts", None),
    ],
)
def test_stack_frames(line, frame):
    assert frame_in(line) == frame
