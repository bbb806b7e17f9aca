"""Finding WordNet and spaCy, which are optional, and saying what to install. Nothing heavy is imported."""

import os
import re
import sys
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.terms.recipe import Recipe

_SYSTEM_WORDNETS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0",
    "/usr/local/WordNet-3.0",
    "~/nltk_data/corpora/wordnet",
    "~/AppData/Roaming/nltk_data/corpora/wordnet",
    "C:/Program Files (x86)/WordNet/2.1",
)
_SMALL_ENGLISH_MODEL = "en_core_web_sm"


def _is_bundle() -> bool:
    """The self-contained application has no pip. It always has NLTK."""
    return getattr(sys, "frozen", False)


def _command(arguments: str) -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m {arguments}"


def _expanded(place: str) -> Path:
    return Path.home() / place[2:] if place.startswith("~/") else Path(place)


def _require(package: str, feature: str) -> None:
    if find_spec(package) is not None:
        return
    if _is_bundle():
        raise TextFSError(
            f"{feature} need {package}, which this copy of TextFS was built without. "
            "Use a copy built with --spacy-model."
        )
    raise TextFSError(f"{feature} need the {package} package. Run: {_command(f'pip install {package}')}")


def find_wordnet(chosen: str | None) -> Path:
    """The folder of WordNet's data files: in the one chosen, or else where systems keep them."""
    _require("nltk", "WordNet concepts")
    usual = [os.environ.get("WNSEARCHDIR"), os.environ.get("WNHOME"), *_SYSTEM_WORDNETS]
    for place in filter(None, [chosen] if chosen else usual):
        for inner in ("", "dict", "wordnet"):
            with suppress(OSError):
                if (_expanded(place) / inner / "data.noun").is_file():
                    return (_expanded(place) / inner).resolve()
    if chosen:
        raise TextFSError(f"There is no WordNet in {chosen}. Choose the folder that holds data.noun.")
    raise TextFSError(
        "WordNet's data is not installed. On Debian or Ubuntu run “sudo apt install wordnet-base”; "
        "elsewhere unpack Princeton's WordNet 3.0 and choose its dict folder."
    )


def find_spacy_model(chosen: str | None) -> str | Path:
    """An installed model's name, or a model's folder. No other name gets through: spaCy would import it."""
    _require("spacy", "Syntactic n-grams")
    installed = sorted(entry_points(group="spacy_models").names)
    if chosen in installed:
        return chosen
    if not chosen and (_SMALL_ENGLISH_MODEL in installed or len(installed) == 1):
        return installed[0] if len(installed) == 1 else _SMALL_ENGLISH_MODEL
    if not chosen and installed:
        raise TextFSError(f"Several spaCy models are installed. Choose one of {', '.join(installed)}.")
    if chosen:
        folder = _expanded(chosen)
        # A model's package keeps the model one folder down.
        with suppress(OSError):
            for config in (*folder.glob("config.cfg"), *sorted(folder.glob("*/config.cfg"))):
                return config.parent
        if not re.fullmatch(r"[a-z]{2,3}(_[a-z]+){2,3}", chosen):
            raise TextFSError(
                f"There is no spaCy model in {chosen}. Choose the folder that holds config.cfg."
            )
    name = chosen or _SMALL_ENGLISH_MODEL
    if _is_bundle():
        raise TextFSError(f"The spaCy model {name} is not in this copy of TextFS. Choose a model's folder.")
    raise TextFSError(
        f"The spaCy model {name} is not installed. Choose a model's folder, or run: "
        + _command(f"spacy download {name}")
    )


def check_extras(recipe: Recipe) -> None:
    """Raise a TextFSError that says what to install, if the recipe needs something that is absent."""
    if recipe.wordnet:
        find_wordnet(recipe.wordnet_folder)
    if recipe.syntax:
        find_spacy_model(recipe.spacy_model)
