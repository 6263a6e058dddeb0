"""A planned study: the run of each cell of its tables."""

from pathlib import Path

from recproof.core.settings import Settings
from recproof.planning.study import Study

# The subdirectory of a study's results that git ignores.
PRIVATE_DIRECTORY = Path("private")


def format_missing_input(dataset: str, description: str) -> str:
    return f"{dataset} has no {description}"


class Cell(Settings):
    output: str
    dataset: str
    row: str
    point: int | float | None
    seed: int
    run: Path | None = None
    evaluation: Path | None = None
    # The reason why `run` is None.
    unavailable: str = ""
    # The user's overrides that take effect in `run`.
    changes: list[str] = []

    @property
    def lacks_input(self) -> bool:
        """Whether the data set lacks a required input, as opposed to a limit or a missing file."""
        return self.unavailable.startswith(format_missing_input(self.dataset, ""))


class DatasetPlan(Settings):
    credit: str
    group: str | None
    is_synthetic: bool
    cleaned: Path
    # True if all of its raw files come from the publisher of a bundled data set.
    is_public: bool = False
    # The artifact that read the user's files, for a data set from `params.yaml`.
    imported: Path | None = None


class StudyPlan(Settings):
    name: str
    suite: str
    study: Study
    datasets: dict[str, DatasetPlan]
    # For each unavailable data set, instructions to obtain it.
    skipped: dict[str, str]
    cells: list[Cell]

    def is_private(self, output_name: str) -> bool:
        """Return whether the output shows raw values of a data set that is not public."""
        names = self.datasets.keys() & self.study.get_datasets(output_name)
        return self.study.outputs[output_name].shows_raw_values and not all(
            self.datasets[name].is_public or self.datasets[name].is_synthetic for name in names
        )

    def get_output_directory(self, output_name: str) -> Path:
        """Return the directory of the output's files, relative to the study's directory."""
        return PRIVATE_DIRECTORY if self.is_private(output_name) else Path()
