"""The settings of Validate."""

from textfs_gui.engine.core.settings import Choice, Settings, setting


class Resampling(Choice):
    FOLDS = "folds", "Folds"
    BOOTSTRAP = "bootstrap", "Bootstrap samples"


class ValidationSettings(Settings):
    resampling: Resampling = setting(
        Resampling.FOLDS,
        "Repeat on",
        "Folds score every document once; a bootstrap sample is scored on the documents that it left out.",
    )
    rounds: int = setting(
        5, "Rounds", "How many times the whole method is repeated; 5 or 10 is usual.", ge=2, le=100
    )
