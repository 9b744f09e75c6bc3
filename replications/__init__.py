"""Five papers from the birth of efficient estimation."""

PAPERS = (  # in order of date
    "pearson1894",
    "fisher1912",
    "engledow_yule1914",
    "fisher1922",
    "fisher_chisq",
)
