PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench r

# On Linux, PyPI's PyTorch brings gigabytes of CUDA. So the chronos extra joins an environment only if that has PyTorch
# already, or pip is set up with a source of the CPU build. Otherwise what needs it is skipped.
define add_chronos
	@if $(BIN)/uv pip show --quiet --python $(1) torch \
		|| $(BIN)/pip --python $(1) install --quiet 'torch==2.13.0+cpu' 2>/dev/null; \
	then $(BIN)/uv pip install --quiet --python $(1) --editable '.[chronos]'; \
	else echo 'No CPU build of PyTorch was found, so the chronos extra is left out. See docs/chronos.md.'; fi
endef

demo: r
	$(BIN)/python examples/demo.py

# The kernels are compiled first, so that the test processes do not each compile them.
test: .venv/dev r
	$(BIN)/tsplug compile
	TSPLUG_REQUIRE_R=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-bench/bench r
	$(BIN)/tsplug r install hts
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
	$(call add_chronos,$(BIN)/python)
	touch $@

# The peers hold pandas back, so they get an environment of their own.
.venv-bench/bench: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench/bin/python --editable '.[bench]'
	$(call add_chronos,.venv-bench/bin/python)
	touch $@
