# Each target first installs and builds whatever it lacks. See docs/development.md.

BIN := .venv/bin
# GNU Radio's bindings belong to Debian's Python, which may not be the one on the path.
SYSTEM_PYTHON := /usr/bin/python3
NATIVE_SOURCES := $(shell find CMakeLists.txt flowgraphs target-agents \
	\( -name target -o -name aeromodem \) -prune -o -type f -print)
CXX_SOURCES := $(filter %.cc %.h,$(NATIVE_SOURCES))

.PHONY: setup system lint

setup: .venv/.installed

system:
	@ci/install-packages < ci/system-packages.txt

.venv/.created: | system
	@echo "==> Creating the Python environment"
	$(SYSTEM_PYTHON) -m venv --system-site-packages .venv
	$(BIN)/pip install --quiet scikit-build-core
	@touch $@

.venv/.installed: .venv/.created pyproject.toml $(NATIVE_SOURCES) | system
	@echo "==> Building the modems and the agent"
	$(BIN)/pip install --verbose --no-build-isolation --config-settings build-dir=build/native \
		--config-settings editable.mode=redirect --editable '.[dev]'
	@touch $@

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
