PYTHON ?= python3
BIN := .venv/bin
UV := .venv-uv/bin/uv
INSTALL := $(UV) pip install --quiet --compile-bytecode --editable

.PHONY: demo test lint bench r

# On Linux, PyPI's PyTorch brings gigabytes of CUDA. So the chronos extra joins an environment only if that has PyTorch
# already. Otherwise what needs it is skipped.
define add_chronos
	@if $(UV) pip show --quiet --python $(1) torch; then $(INSTALL) '.[chronos]' --python $(1); \
	else echo 'PyTorch is not in $(1), so the chronos extra is left out. See docs/chronos.md.'; fi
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

$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv

# uv finds or fetches the Python of .python-version, which is the latest that TensorFlow is built for.
%/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear $*

.venv/base: pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) . --python .venv
	touch $@

.venv/dev: .venv/base
	$(INSTALL) '.[dev]' --python .venv
	$(call add_chronos,.venv)
	touch $@

# The peers hold pandas back, so they get an environment of their own.
.venv-bench/bench: pyproject.toml .venv-bench/pyvenv.cfg
	$(INSTALL) '.[bench]' --python .venv-bench
	$(call add_chronos,.venv-bench)
	touch $@
