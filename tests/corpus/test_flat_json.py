"""Arrow's reading of flat records equals the general reader's, and JSON's limit on nesting."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.readers import json_flat, json_records
from textfs_gui.engine.corpus.settings import ReadSettings

TEXTS = st.lists(st.sampled_from([*'aé😀\n\\"\0\udc00\ud800', "},{", "2020-01-01"]), max_size=3).map("".join)
FLAT = st.fixed_dictionaries(
    {}, optional={"text": TEXTS, "n": st.integers(-(2**63), 2**63) | st.none(), "ok": st.booleans()}
)
ODD = st.sampled_from([None, 1, [], {"Text": "x"}, {"n": 1.0}, {"n": "1"}, {"text": {"a": [1]}}])
FORMS = st.sampled_from(
    [("[", ",", "]"), (" [\n", " ,\n ", "\n]\n"), *(("", gap, "\n") for gap in ("\n", "\r\n", "\n\n"))]
)


def outcome(data):
    try:
        reading = json_records.read("a.json", data, ReadSettings(), Progress())
    except TextFSError as error:
        return str(error)
    return list(reading.table.to_pydict().items()), reading.rows.tolist(), reading.skipped.to_pylist()


@given(st.lists(FLAT, max_size=6), st.lists(ODD, max_size=1), FORMS, st.sampled_from([5, 30, 1000]))
def test_both_readers_agree(records, odd, form, size):
    data = (form[0] + form[1].join(map(json.dumps, records + odd)) + form[2]).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_flat, "_PIECE", size)
        patch.setattr(json_flat, "_SAMPLE", size)
        quick = outcome(data)
        patch.setattr(json_records, "flat_table", lambda *_: None)
        assert quick == outcome(data)


@pytest.mark.parametrize("lines", [False, True])
def test_arrow_takes_flat_records_by_the_megabyte(lines):
    records = [b'{"a":"x","n":1}', b'{"a":""}'] * 100_000
    data = b"\n".join(records) if lines else b"[%s]" % b", ".join(records)
    table = json_flat.flat_table("a", data, lines, Progress())
    assert table.to_pydict() == {"a": ["x", ""] * 100_000, "n": ["1", ""] * 100_000}


def test_a_line_break_in_a_line_is_not_made_a_comma():
    assert json_flat.flat_table("a", b'{"a":"x"}\n{"a":"y\nz"}\n', True, Progress()) is None


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_nesting(load, refusal, opening, closing):
    def nested(depth):
        deep = opening * (depth - 2) + "1" + closing * (depth - 2)
        return f'[{{"text":"one two","label":"a"}},{{"text":"three","label":"b","more":{deep}}}]'

    assert len(load(nested(100))) == 2
    for depth in 101, 700, 100_000:
        assert "nested too deeply: TextFS reads 100 levels" in refusal(nested(depth))
