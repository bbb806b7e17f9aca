"""Stop lists and taxonomies, from the built-in lists or the user's files, as values for a Recipe.

Nothing heavy is imported until a file is read.
"""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def built_in_stop_words() -> dict[str, tuple[str, ...]]:
    """Each language's list, by the language's name in English."""
    lists = tomllib.loads((files("textfs_gui.resources") / "stop_words.toml").read_text("utf-8"))
    return {language: tuple(words.split()) for language, words in lists.items()}
