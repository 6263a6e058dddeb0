"""Random sequences of commands and data edits modify no user file and give no stale answer."""

import random
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from in_process_workflow import patch_workflow
from ratings import generate_ratings, run_cli

import recproof

USER_COUNT, ITEM_COUNT = 12, 10
OUTPUT_PATHS = ["a.csv", "b.csv", "notes", "notes/lists.csv", "w/params.yaml", "w", "."]


class Project:
    """A directory with two data files, other user files, and the workspace `w`."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.user_files, self.compared_names, self.edit_count = {}, [], 0
        for index, name in enumerate("ab"):
            self.write_rows(name, generate_ratings(USER_COUNT, ITEM_COUNT, 4, seed=index))
        for name in ("notes/lists.csv", "notes/model.json", "w/results/notes.txt"):
            self.write_user_file(name, "user,rank,item,title,score,basis\n")

    def write_user_file(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        self.user_files[name] = text

    def write_rows(self, name, rows):
        self.write_user_file(f"{name}.csv", rows.to_csv(index=False))

    def assert_user_files_unchanged(self):
        assert {name: Path(name).read_text() for name in self.user_files} == self.user_files

    def assert_lists_are_current(self, lists, name):
        """With k above the item count, the lists and the file's rows partition all pairs."""
        rows = pd.read_csv(f"{name}.csv")
        all_pairs = {(user, item) for user in rows["userId"] for item in rows["movieId"]}
        expected = all_pairs - set(zip(rows["userId"], rows["movieId"], strict=True))
        assert set(zip(lists["user"], lists["item"], strict=True)) == expected

    def edit_data(self):
        name, self.edit_count = self.rng.choice(self.compared_names), self.edit_count + 1
        rows = pd.read_csv(f"{name}.csv")
        appended_row = rows[:1].assign(userId=f"new{self.edit_count}")
        replacement = generate_ratings(USER_COUNT, ITEM_COUNT, 4, seed=1 + self.edit_count)
        self.write_rows(
            name, self.rng.choice([pd.concat([rows, appended_row]), rows[1:], replacement])
        )

    def run_compare(self):
        name = self.rng.choice("ab")
        run_cli("compare", f"{name}.csv", *"--task rating --models bias --seeds 1 --out w".split())
        self.compared_names.append(name)

    def run_recommend(self):
        name = self.rng.choice(self.compared_names)
        arguments = ["recommend", "w", "--dataset", name, "--all", "-k", 99, "--out"]
        with pytest.raises(recproof.RecproofError):
            run_cli(*arguments, self.rng.choice(OUTPUT_PATHS))
        run_cli(*arguments, "lists.csv")
        self.assert_lists_are_current(pd.read_csv("lists.csv"), name)

    def save_model(self):
        name = self.rng.choice(self.compared_names)
        model = recproof.load("w", dataset=name)
        with pytest.raises(recproof.RecproofError):
            model.save(self.rng.choice(OUTPUT_PATHS))
        model.save("model")
        self.assert_lists_are_current(recproof.load("model").recommend(k=99), name)

    def run_gc(self):
        with chdir("."):
            run_cli("gc", "w", "--yes")


@pytest.mark.parametrize("seed", range(3))
def test_random_commands_keep_user_files_and_answer_from_current_data(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patch_workflow(monkeypatch)
    project = Project(seed)
    project.run_compare()
    steps = [project.run_compare, project.run_gc, project.save_model, project.run_recommend]
    steps = [*steps, project.edit_data] * 3
    project.rng.shuffle(steps)
    for step in [*steps, project.run_recommend]:
        step()
        project.assert_user_files_unchanged()
