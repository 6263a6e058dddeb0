CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed
UV_BOOTSTRAP := $(if $(shell command -v uv),,.uv/bin/uv)
UV := $(or $(UV_BOOTSTRAP),uv)

.PHONY: demo test lint docs bench setup lock

demo: setup
	$(BIN)/snakemake --cores $(CORES) --config suite=demo

# The tests of one file share their fixtures, so a file stays in one process.
test: setup lint
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python scripts/generate_docs.py

bench: setup
	$(BIN)/python -m benchmarks

setup: $(INSTALLED)
	$(BIN)/python -m recproof.pretraining.gensim_environment

# Add UPGRADE=--upgrade to move every pin to its latest release.
lock: | $(UV_BOOTSTRAP)
	$(UV) pip compile pyproject.toml --all-extras --universal --no-annotate --quiet $(UPGRADE) \
		--custom-compile-command "make lock" --output-file requirements.txt

# The pins are constraints, so that torch's CPU build installs none of the pinned CUDA libraries.
$(INSTALLED): .venv/pyvenv.cfg requirements.txt pyproject.toml | $(UV_BOOTSTRAP)
	$(UV) pip install --quiet --python .venv --compile-bytecode --constraints requirements.txt \
		--requirements pyproject.toml --all-extras --editable .
	touch $@

.venv/pyvenv.cfg: .python-version | $(UV_BOOTSTRAP)
	$(UV) venv --quiet --clear .venv

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/pip install --quiet --constraint requirements.txt uv
