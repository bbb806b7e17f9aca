"""How text becomes terms."""

from textfs_gui.engine.core.settings import Settings, setting


class Recipe(Settings):
    lowercase: bool = setting(True, "Ignore case", "Count “Free”, “FREE” and “free” as one term.")
    ngrams: tuple[int, int] = setting((1, 1), "Words a term", "1–1 is single words; 1–2 adds pairs of words.")
    min_df: int = setting(
        2, "Lower DF limit", "Leave out terms that occur in fewer training documents than this.", ge=1
    )
    max_df: float = setting(
        1.0,
        "Upper DF limit",
        "Leave out terms that occur in more than this share of the training documents.",
        gt=0,
        le=1,
    )
