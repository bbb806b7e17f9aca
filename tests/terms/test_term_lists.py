"""Stop lists and taxonomies, built in and from files as people save them."""

import pytest

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.counting import terms_in_order
from textfs_gui.engine.terms.lists import built_in_stop_words, load_stop_words, load_taxonomy
from textfs_gui.engine.terms.recipe import Recipe

NEGATIONS = {
    "English": "not no nor never cannot can't don't isn't won't without",
    "Arabic": "لا لم لن ليس ما غير",
    "Chinese": "不是 没有 不好",
    "Dutch": "niet geen nooit zonder",
    "French": "ne pas non jamais rien sans plus",
    "German": "nicht kein keine nie ohne",
    "Hindi": "नहीं मत ना बिना",
    "Indonesian": "tidak bukan belum jangan",
    "Italian": "non no mai né senza",
    "Japanese": "ない ません",
    "Polish": "nie bez nigdy ani",
    "Portuguese": "não nunca nem sem",
    "Russian": "не нет ни без",
    "Spanish": "no ni nunca sin",
    "Swedish": "inte ej aldrig ingen utan",
    "Turkish": "değil yok hiç hayır",
}


@pytest.mark.parametrize("language", built_in_stop_words())
def test_a_built_in_list_stops_its_words_and_keeps_negations(language):
    words, negations = load_stop_words(language.lower()), NEGATIONS[language]
    left = terms_in_order(" ".join([*words, negations]), Recipe(stop_words=words), Progress())
    assert left == terms_in_order(negations, Recipe(), Progress())


@pytest.mark.parametrize(
    "data",
    [
        "the\nfür\nof\n".encode(),
        "the\r\nfür\r\n\r\nof\r\nthe".encode("utf-16"),
        '"the", "für"; of'.encode("utf-8-sig"),
        "# my list\nthe | an article\nfür\tof".encode(),
    ],
)
def test_stop_word_files(tmp_path, data):
    (tmp_path / "stop.txt").write_bytes(data)
    assert load_stop_words(tmp_path / "stop.txt") == ("the", "für", "of")


def test_an_unknown_language_lists_the_known():
    with pytest.raises(TextFSError, match="one of English, Arabic"):
        load_stop_words("klingon")


@pytest.mark.parametrize(
    "data",
    [
        "café,place\ncredit card,007\nNA,007\n".encode(),
        "café, place\ncredit card, 007\nNA, 007\n".encode(),
        "Term;Concept\r\ncafé;place\r\n;\r\ncredit card;007\r\nNA;007".encode("utf-8-sig"),
        "Our words\n\ncategory\tword\nplace\tcafé\n007\tcredit card\n007\tNA\n".encode("utf-16"),
        'id,phrase,concept\n1,café,place\n2,"credit card",007\n3,NA,007\n'.encode(),
    ],
)
def test_taxonomy_files(tmp_path, data):
    (tmp_path / "taxonomy.csv").write_bytes(data)
    assert load_taxonomy(tmp_path / "taxonomy.csv") == (
        ("café", "place"),
        ("credit card", "007"),
        ("NA", "007"),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("car\nbus\n", "two columns"),
        ("a,b,c\nd,e,f\n", "two columns"),
        ("car,vehicle\nbus,\n", "“bus” lacks"),
        ("term,concept\ncar,vehicle\nbus,vehicle\nParis, France,place\ncash,payment\n", "Row 4"),
        ("", "two columns"),
    ],
)
def test_a_bad_taxonomy_file_is_explained(tmp_path, text, cause):
    (tmp_path / "taxonomy.csv").write_text(text)
    with pytest.raises(TextFSError, match=cause):
        load_taxonomy(tmp_path / "taxonomy.csv")


def test_concepts_that_differ_in_case_are_one(tmp_path):
    (tmp_path / "taxonomy.csv").write_text("car,Vehicle\nbus,vehicle\n")
    assert load_taxonomy(tmp_path / "taxonomy.csv") == (("car", "Vehicle"), ("bus", "Vehicle"))
