"""Five papers from the birth of efficient estimation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from replications.api import Paper

PAPERS = (  # in order of date
    "pearson1894",
    "fisher1912",
    "engledow_yule1914",
    "fisher1922",
    "fisher_chisq",
)


def load(name: str) -> "Paper":
    """One of `PAPERS`, or a question of the closing chapter, such as "comparisons.efficiency"."""
    from core.checks import one_of
    from replications import api, build, chapter

    sources = {source.paper: source for source in build.sources()}
    one_of("the paper", name, sources)
    return api.Paper(chapter.Study(sources[name]))
