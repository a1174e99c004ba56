PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench r

demo: r
	$(BIN)/python examples/demo.py

# The kernels are compiled first, so that the test processes do not each compile them.
test: .venv/dev r
	$(BIN)/python tests/warm_up.py
	TSPLUG_REQUIRE_R=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-bench/bench r
	.venv-bench/bin/python benchmarks/run.py $(TOPICS)

r: .venv/base
	$(BIN)/tsplug r install

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/base: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	touch $@

# The peers hold pandas back, so they get an environment of their own.
.venv-bench/bench: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench/bin/python --editable '.[bench]'
	touch $@
