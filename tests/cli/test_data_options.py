"""Each option for reading a file and for making terms, from the command line."""

import csv
import json
import os

import pytest
import xlsxwriter

from textfs_gui.cli.main import main
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.terms.extras import find_spacy_model, find_wordnet

TEXT = "<em>Café</em> dogs chased 25 cars at www.example.com for ann@post.org"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{TEXT} only{row},{'ab'[row % 2]}\n" for row in range(12))
    (tmp_path / "data.csv").write_text(f"text,label\n{rows}", encoding="utf-8")
    return tmp_path


def terms(folder, *options, file="data.csv"):
    assert main(["scores", file, "--out", "s.csv", "--test-share", "0", *map(str, options)]) == 0
    return {row["term"] for row in csv.DictReader((folder / "s.csv").read_text("utf-8-sig").splitlines())}


@pytest.mark.parametrize(
    ("options", "gained", "lost"),
    [
        ("--no-lowercase", "Café", "café"),
        ("--ngrams 2-2", "dogs chased", "dogs"),
        ("--min-df 1 --max-df 0.5", "only3", "dogs"),
        ("--strip-html", "café", "em"),
        ("--urls mask", "_url_", "www"),
        ("--emails drop", "www", "ann"),
        ("--numbers mask", "_number_", "25"),
        ("--fold-accents", "cafe", "café"),
        (r"--token-pattern \S+", "ann@post.org", "ann"),
        ("--no-words --characters --character-ngrams 4-4", "chars:dogs", "dogs"),
    ],
)
def test_recipe_options(folder, options, gained, lost):
    found = terms(folder, *options.split())
    assert gained in found and lost not in found and lost in terms(folder)


def test_wordnet_and_spacy_options(folder):
    try:
        wordnet, model = find_wordnet(None), find_spacy_model(os.environ.get("TEXTFS_TEST_SPACY_MODEL"))
    except TextFSError as error:
        pytest.skip(str(error))
    found = terms(folder, "--wordnet", "--wordnet-depth", 0, "--wordnet-folder", wordnet)
    assert "wordnet:car.n.01" in found and "wordnet:motor_vehicle.n.01" not in found
    found = terms(folder, "--strip-html", "--syntax", "--syntactic-ngrams", "3-3", "--spacy-model", model)
    assert "syntax:chased → cars → 25" in found


def test_layout_options_and_joined_columns(folder):
    rows = "".join(f"'żółw#stary'#więcej słów{row}#{'ab'[row % 2]}\n" for row in range(12))
    (folder / "odd.txt").write_text(f"x#y#z\nfirst#second#kind\n{rows}", encoding="cp1250")
    layout = "--encoding cp1250 --separator # --quoting single --header-row 2"
    columns = "--text first --text second --label kind"
    assert terms(folder, *layout.split(), *columns.split(), file="odd.txt") == {"żółw", "stary", "więcej"}


def test_sheet_option(folder, capsys):
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        for name, count in (("Small", 10), ("Large", 20)):
            sheet = book.add_worksheet(name)
            for row in range(count):
                sheet.write_row(row, 0, [f"a few words about number{row}", row % 2])
    assert main(["inspect", "book.xlsx", "--sheet", "Small"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"] == {"0": 5, "1": 5}
