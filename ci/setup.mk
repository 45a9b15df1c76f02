# What `make setup` does. Its steps run side by side, so that no core waits for apt or pip.
# The Makefile runs this from the top folder, and gives it its variables.

PIP := $(BIN)/pip install --constraint ci/constraints.txt
# An upgrade of the system brings another Python, which needs an environment of its own.
CREATED := .venv/.created-$(shell . /etc/os-release && echo $$ID$$VERSION_ID)
ON_DEBIAN := bash -c 'source ci/debian.sh && release' > /dev/null
DEPENDENCIES := import tomllib; file = tomllib.load(open("pyproject.toml", "rb")); \
	print(*file["build-system"]["requires"], *file["project"]["dependencies"], sep="\n")

# ci/drop-stale rewrites this when any source of the modems or the agent changes.
SOURCES := build/sources.sha256

export APT_LISTS_ARE_NEW := yes

.PHONY: main-job partition dev-tools compilers rust system

main-job: .venv/.installed build/agent/.built
	@:

partition: .venv/.partition
	@:

dev-tools: .venv/.dev-tools
	@:

# Elsewhere than on Debian, ci/check-system has seen that everything is there.
compilers:
	@! $(ON_DEBIAN) || sed '/^$$/q' ci/system-packages.txt | ci/install-packages

rust:
	@ci/install-rust "$(RUST_LINKS)" "$(DEBIAN_RUST)"

system: compilers rust
	@! $(ON_DEBIAN) || ci/install-packages < ci/system-packages.txt

# This fills the cache, where the package's own build then finds it.
build/agent/.built: $(SOURCES) | compilers rust
	@mkdir -p $(@D)
	@cd target-agents && env cargo xtask agent ../$(@D)/aerorig-agent
	@touch $@

.venv/.partition: .venv/.installed
	@cd target-agents && env cargo xtask partition ../$(BIN)
	@touch $@

$(CREATED): | system
	@echo "==> Creating the Python environment"
	@$(SYSTEM_PYTHON) -m venv --system-site-packages .venv
	@rm -f build/native/CMakeCache.txt
	@touch $@

.venv/.dependencies: $(CREATED) pyproject.toml ci/constraints.txt
	@echo "==> Installing Python packages"
	@$(BIN)/python -c '$(DEPENDENCIES)' > $@.txt
	@$(PIP) --quiet --requirement $@.txt
	@touch $@

.venv/.installed: .venv/.dependencies $(SOURCES)
	@echo "==> Building the modems. The first time, this takes some minutes."
	@# Another system's compiler may have new warnings, which must not stop a user's build.
	@$(PIP) --verbose --no-deps --no-build-isolation --editable . --config-settings build-dir=build/native \
		--config-settings cmake.define.WITH_PARTITION=OFF \
		--config-settings cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=$$($(ON_DEBIAN) && echo ON || echo OFF)
	@touch $@

.venv/.dev-tools: .venv/.dependencies
	@echo "==> Installing the linters and the test tools"
	@$(PIP) --quiet --no-build-isolation --editable '.[dev]' --config-settings build-dir=build/native \
		--config-settings cmake.define.WITH_PARTITION=OFF
	@touch $@
