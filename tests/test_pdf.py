import io

import pytest
from pypdf import PdfReader

from bridges.errors import NotFound
from tests.support.records import ODD_EVENTS, OLD_OBSERVE, meta, save_frame, say, write_run
from vlnmon.results.exports import export
from vlnmon.results.lookup import find_result


def read(folder):
    pages = PdfReader(io.BytesIO(b"".join(export(find_result(folder), 0, "pdf")))).pages
    return pages, "\n".join(page.extract_text() for page in pages)


def test_pages_hold_the_text_and_each_frame_as_jpeg(outputs):
    markup = '#read("log.json") *bold* $x$ <label> @ref -- "quoted" // no comment'
    events = [meta("Go to the café."), say(markup), *OLD_OBSERVE * 12]
    folder = write_run(outputs, "walk", logs={0: events}, source="baseline", dataset="demo")
    for capture in range(1, 13):
        save_frame(folder, 0, capture, (20 * capture, 0, 0))
    pages, text = read(folder)
    assert len(pages) > 1
    assert [image.image.format for page in pages for image in page.images] == ["JPEG"] * 12
    for words in ("Go to the café.", markup, "Baseline, no model", "Demo world", "obs_0012_step000.png"):
        assert words in text


def test_a_reply_stands_at_its_call(outputs):
    calls = [{"kind": "tool_use", "id": name, "name": f"call-{name}"} for name in "ab"]
    replies = [{"kind": "tool_result", "tool_use_id": name, "texts": [f"reply-{name}"]} for name in "ba"]
    _, text = read(write_run(outputs, "both", logs={0: calls + replies}))
    assert text.index("call-a") < text.index("reply-a") < text.index("call-b") < text.index("reply-b")


def test_what_is_damaged_is_named_and_the_rest_is_kept(outputs):
    folder = write_run(outputs, "odd", logs={0: [*OLD_OBSERVE * 2, say("w" * 400), *ODD_EVENTS]})
    save_frame(folder, 0, 1).write_bytes(b"not a PNG")
    with (folder / "episode_0.jsonl").open("a") as log:
        log.write('no JSON\n{"kind": "assist')
    _, text = read(folder)
    for words in ("frame cannot be read", "image was not kept", "left out: 1", "unfinished", "a reply to no call"):
        assert words in text
    assert "w" * 100 not in text and "w" * 400 in "".join(text.split()), "a long word wraps"
    with pytest.raises(NotFound, match="no log of episode 1"):
        b"".join(export(find_result(folder), 1, "pdf"))
