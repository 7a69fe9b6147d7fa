PYTHON ?= python3
CORES ?= all
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: env demo test test-slow lint format bench dag

env: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x "$(BIN)/pip" || $(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: env
	"$(BIN)/snakemake" reports/figure2.pdf --cores $(CORES) --configfile workflow/studies/demo.yaml

test: env
	"$(BIN)/pytest" --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: env
	"$(BIN)/pytest" --numprocesses 2 --dist loadgroup -m slow -rs

lint: env
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-logo
	"$(BIN)/snakefmt" --check Snakefile workflow/rules
	"$(BIN)/snakemake" --lint

format: env
	"$(BIN)/ruff" format .
	"$(BIN)/ruff" check --fix .
	"$(BIN)/snakefmt" Snakefile workflow/rules

bench: env
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 "$(BIN)/python" benchmarks/speed.py $(BENCH)

dag: env  # needs Graphviz
	"$(BIN)/snakemake" reports/figure2.pdf --rulegraph --quiet | dot -Tsvg -o docs/images/dag.svg
