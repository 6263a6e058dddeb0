"""Plans a model's run for one seed, with an optional quick search of its main settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recproof.core.artifacts import RECORD, Job, read_record
from recproof.data.splitting.settings import SplitSettings
from recproof.models.settings import (
    FIRST_SEED_RUN,
    QuickSearchSettings,
    TrainSettings,
    get_candidate_role,
)
from recproof.planning.graph import Graph
from recproof.planning.rows import Resolved


def find_skip_reason(model: Resolved, cleaned: Path) -> str:
    """Return why `model` cannot fit in memory, or "" if it can or `cleaned` is unfinished."""
    if not (cleaned / RECORD).exists():
        return ""
    sizes = read_record(cleaned)["sizes"]
    return model.settings.get_skip_reason(sizes["users"], sizes["items"])


@dataclass(frozen=True)
class RunPlanner:
    """Plans runs on one split.

    Attributes:
        has_quick_search: Whether a run searches the settings of `quick_space` that have no value.
        peers: The other models of the comparison, among which a `selectable_base` is selected.
    """

    graph: Graph
    split: Job[SplitSettings]
    has_quick_search: bool
    peers: Sequence[Resolved] = ()

    def plan_run(self, model: Resolved, seed: int) -> Job[Any]:
        """Plan `model`. A `seed` other than the split's reuses the search of the split's seed."""
        settings, split_seed = model.settings, self.split.settings.seed
        candidates = {peer.name: peer for peer in self._list_base_candidates(model)}
        runs = {role: self.plan_run(base, seed) for role, base in model.bases.items()}
        for name, candidate in candidates.items():
            runs[get_candidate_role(name)] = self.plan_run(candidate, seed)
        if settings.is_deterministic and all(r.settings.seed == split_seed for r in runs.values()):
            seed = split_seed
        job = TrainSettings(name=model.name, model=settings, seed=seed)
        grid = {
            name: list(values)
            for name, values in settings.quick_space.items()
            if self.has_quick_search and name not in settings.model_fields_set
        }
        starts = [
            dict(start)
            for start in settings.quick_starts
            if self.has_quick_search and settings.model_fields_set.isdisjoint(start)
        ]
        if not (grid or starts or candidates):
            return self.graph.plan_training("train", job, self.split, runs)
        if candidates:
            # The default base is replaced, and must not be trained if it was skipped.
            default_base = getattr(settings, str(settings.selectable_base))
            runs = {
                r: run for r, run in runs.items() if settings.get_bases().get(r) != default_base
            }
        if seed != split_seed:
            runs[FIRST_SEED_RUN] = self.plan_run(model, split_seed)
        job = QuickSearchSettings(
            **dict(job), grid=grid, starts=starts, base_candidates=list(candidates)
        )
        return self.graph.plan_training("train", job, self.split, runs, stage="quick_search")

    def _list_base_candidates(self, model: Resolved) -> list[Resolved]:
        setting = model.settings.selectable_base
        if not self.has_quick_search or not setting or setting in model.settings.model_fields_set:
            return []
        return [
            peer
            for peer in self.peers
            if not (peer.bases or peer.settings.needs_repeats) and _is_compatible_base(model, peer)
        ]


def _is_compatible_base(model: Resolved, base: Resolved) -> bool:
    try:
        model.settings.check_base(base.settings)
    except ValueError:
        return False
    return True
