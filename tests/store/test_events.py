import json

from hypothesis import given, settings
from hypothesis import strategies as st

from vlnmon.formats.lines import read_lines


@settings(derandomize=True, deadline=None, max_examples=60)
@given(texts=st.lists(st.text(), max_size=8), cuts=st.lists(st.integers(0, 400), max_size=12))
def test_a_reader_sees_each_event_once_however_the_bytes_arrive(tmp_path_factory, texts, cuts):
    events = [{"kind": "assistant_text", "text": text + "\u2028"} for text in texts]
    data = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode()
    path, seen, offset, cuts = tmp_path_factory.mktemp("log") / "log", [], 0, sorted(cuts)
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        with path.open("ab") as file:
            file.write(data[start:end])
        log = read_lines(path, offset)
        seen, offset = seen + log.lines, log.next_offset
    assert seen == events


def test_an_unreadable_line_is_counted_and_an_unfinished_one_is_held_back(tmp_path):
    (path := tmp_path / "log").write_bytes(b'{"a": NaN}\nnonsense\n[1]\n{"b": 1}\r\n{"c"')
    log = read_lines(path)
    assert (log.lines, log.next_offset, log.unreadable, log.unfinished) == ([{"a": None}, {"b": 1}], 4, 2, True)


def test_a_log_that_starts_again_has_a_new_identity(tmp_path):
    (path := tmp_path / "log").write_text('{"try": 1}\n')
    first = read_lines(path).identity
    with path.open("a") as file:
        file.write('{"more": 1}\n')
    assert read_lines(path).identity == first
    path.write_text('{"try": 2}\n{"and longer than before": 2}\n')
    assert read_lines(path).identity != first
    assert read_lines(path).lines == [{"try": 2}, {"and longer than before": 2}]
