"""The settings of the filters."""

from textfs_gui.engine.core.settings import Choice


class Filter(Choice):
    CHI2 = "chi2", "Chi-square"
    IG = "ig", "Information gain"
    MI = "mi", "Mutual information"
    PD = "pd", "Proportional difference"
    BNS = "bns", "Bi-normal separation"
    G2 = "g2", "Log-likelihood (G²)"
    DF = "df", "Document frequency"
    TF = "tf", "Word frequency"
