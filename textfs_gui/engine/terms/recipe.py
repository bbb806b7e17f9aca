"""How text becomes terms."""

from pydantic import field_validator

from textfs_gui.engine.core.settings import Settings, setting


LONGEST_NGRAM = 5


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

    @field_validator("ngrams")
    @classmethod
    def _check_range(cls, lengths: tuple[int, int]) -> tuple[int, int]:
        if not 1 <= lengths[0] <= lengths[1] <= LONGEST_NGRAM:
            raise ValueError(f"give two numbers from 1 to {LONGEST_NGRAM}, the smaller first, such as 1-2")
        return lengths

    def same_counts(self, other: "Recipe") -> bool:
        """Whether both give the same term matrix. DF limits apply after counting, so they do not matter."""
        return self == other.model_copy(update={"min_df": self.min_df, "max_df": self.max_df})
