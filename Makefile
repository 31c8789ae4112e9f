PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs grammar

demo: .venv/.installed
	$(BIN)/attrspec check specs/question_answering/spec.yaml
	$(BIN)/attrspec run specs/question_answering/spec.yaml

test: .venv/.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed
	$(BIN)/python docs/generate.py

grammar: .venv/.installed
	$(BIN)/python -c "from attrspec.syntax.grammar import write_tables; write_tables()"

.venv/.installed: pyproject.toml .ci/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint .ci/constraints.txt --editable '.[dev]'
	touch $@
