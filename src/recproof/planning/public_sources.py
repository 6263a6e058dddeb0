"""The sources of the bundled public data sets. Any other URL may be on an intranet."""

from recproof.data.settings import Dataset

_GITHUB_REPOSITORIES = (
    "caserec/Datasets-for-Recommender-Systems",
    "hwwang55/DKN",
    "irecsys/CARSKit",
    "MaurizioFD/RecSys2019_DeepLearning_Evaluation",
    "noabartal/Final_project",
    "redris96/LARA",
    "rlqja1107/MELT",
    "RUCAIBox/CIKM2020-S3Rec",
)
_PUBLIC_PREFIXES = (
    "https://files.grouplens.org/",
    "https://snap.stanford.edu/",
    *(
        f"https://{host}/{repository}/"
        for host in ("github.com", "raw.githubusercontent.com")
        for repository in _GITHUB_REPOSITORIES
    ),
    "recbole==",
)


def has_public_source(dataset: Dataset) -> bool:
    """Return whether every raw file comes from the publisher of a bundled data set."""
    sources = [file.url or file.pypi or "" for file in dataset.files.values()]
    return bool(sources) and all(source.startswith(_PUBLIC_PREFIXES) for source in sources)
