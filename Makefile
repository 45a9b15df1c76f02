# Each target first installs and builds whatever it lacks. See docs/design/development.md.

export BIN := .venv/bin
# GNU Radio's bindings belong to Debian's Python, which may not be the one on the path.
export SYSTEM_PYTHON := /usr/bin/python3
export RUST_LINKS := $(CURDIR)/build/rust
export DEBIAN_RUST := $(CURDIR)/build/debian-rust
export PATH := $(RUST_LINKS):$(PATH)

CXX_SOURCES = $(shell find flowgraphs tests/dsp -name '*.cc' -o -name '*.h') \
	$(wildcard tests/fuzz/receivers/*.cc tests/peers/*/*.[ch]) \
	$(wildcard rig/preload/*.[ch] ci/systems/*/*.c tests/targets/lockstep/*.c) \
	$(wildcard target-agents/kit/*.[ch] tests/kit/*.c tests/fuzz/*.c) \
	$(wildcard target-agents/wolfssl/*/*.[ch])
SET_UP := $(MAKE) --no-print-directory --jobs --file ci/setup.mk
CARGO := cd target-agents && env cargo
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadgroup

BOARDS := p2020 pi2 pi4
BOARD_AGENTS := $(CURDIR)/.venv/share/aerorig
# The boards' std is built from source, which Debian's Rust brings whatever Rust is on the path.
CROSS := BOARD_RUST="$(DEBIAN_RUST)" \
	ZIG="$$($(CURDIR)/$(BIN)/python -c 'import ziglang; print(ziglang.__path__[0])')/zig"

.PHONY: run setup main-job wheel fuzz bench test test-boards test-long lint test-dsp test-rust test-python \
	test-suites keywords manual bench-speed bench-modems dev-tools test-tools cross-tools $(BOARDS:%=agent-%) \
	systems test-kernels test-fresh test-build dsp-tests peers once-programs agent-wolfssl agent-stm32
.NOTPARALLEL:

run: main-job
	$(BIN)/aerorig run

setup: main-job
	@$(SET_UP) partition

# All but the crypto partition.
main-job:
	@ci/check-system $(SYSTEM_PYTHON)
	@ci/drop-stale
	@$(SET_UP) main-job || { echo "Set-up failed. Its steps run side by side, so the cause may be far above." >&2; exit 1; }
	@# Python may be set to keep no bytecode, and every command would then start a second later.
	@$(BIN)/python -m compileall -q rig flowgraphs/aeromodem

wheel: setup
	rm -f dist/aerorig-*.whl
	$(BIN)/pip wheel --quiet --no-deps --no-build-isolation --config-settings cmake.define.WITH_PARTITION=ON \
		--config-settings build-dir=build/native --wheel-dir dist .
	@ls dist/aerorig-*.whl

test: lint test-dsp test-rust test-python test-suites

test-boards: agent-p2020 agent-stm32 test-tools
	$(PYTEST) -m "emulated and not long" tests/boards tests/kit

# The README's two commands, the wheel and the install from Git, in a bare system of each release.
test-fresh:
	ci/fresh/try bookworm
	ci/fresh/try trixie

test-kernels: agent-p2020 agent-pi2 systems
	$(PYTEST) -m long tests/boards/kernels

test-long: setup wheel test-tools agent-wolfssl agent-stm32 $(BOARDS:%=agent-%) systems
	$(CARGO) xtask cargo test --workspace -- --ignored
	$(PYTEST) -m long
	rm -rf build/suites-long
	$(BIN)/aerorig run security faults --include long --allow-known-failures --out build/suites-long
	rm -rf build/tls
	$(BIN)/aerorig run tls --out build/tls
	rm -rf build/protocol
	$(BIN)/aerorig run protocol --allow-known-failures --out build/protocol
	$(MAKE) fuzz FUZZ="--seconds 5"

fuzz: dev-tools
	@ci/install-packages < ci/fuzz-packages.txt
	@$(BIN)/pip install --quiet --constraint ci/constraints.txt atheris
	$(BIN)/python -m tests.fuzz.run $(FUZZ)

bench: bench-speed test-tools bench-modems agent-wolfssl agent-stm32
	$(BIN)/python ci/bench_radio.py
	$(BIN)/python ci/bench_airspace.py
	$(BIN)/python ci/bench_clocks.py
	$(BIN)/python ci/bench_portable.py
	$(BIN)/python ci/bench_stacks.py
	$(BIN)/python ci/bench_stm32.py
	$(CARGO) xtask bench

# The figures that docs/results/speed.md holds to requirements.
bench-speed: dev-tools
	$(BIN)/python ci/bench_start.py
	$(BIN)/python -m ci.modems.speed --required
	$(BIN)/python ci/bench_campaign.py
	ci/fresh/try "$$(. /etc/os-release && echo $$VERSION_CODENAME)" run

bench-modems: dev-tools
	$(BIN)/python -m ci.modems.speed
	$(BIN)/python -m ci.modems.sensitivity
	$(BIN)/python -m ci.modems.robustness

lint: dev-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/robocop check tests/suites
	@echo clang-format && $(BIN)/clang-format --dry-run --Werror $(CXX_SOURCES)
	$(CARGO) fmt --all --check
	$(CARGO) xtask cargo clippy --workspace --all-targets -- --deny warnings

# Everything that `make test` compiles.
test-build: dsp-tests peers agent-wolfssl once-programs
	$(CARGO) xtask cargo test --workspace --no-run

# The tests link the library that set-up built for the modems, and build their own only if it is gone.
dsp-tests: test-tools
	cmake -S tests/dsp -B build/dsp-tests -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
		-DDSP_LIBRARY="$(realpath build/native/flowgraphs/libdsp.a)"
	cmake --build build/dsp-tests

peers: test-tools
	tests/peers/build wolfssl mbedtls gnutls

test-dsp: dsp-tests
	build/dsp-tests/dsp_tests --gtest_brief=1

test-rust: test-tools
	$(CARGO) xtask cargo test --workspace

test-python: peers agent-wolfssl once-programs
	@# Two more workers than cores use the time that tests of real time spend in waiting.
	$(PYTEST) --numprocesses $$(($$(nproc) + 2))

test-suites: setup
	rm -rf build/suites build/suites-adverse
	$(BIN)/aerorig run smoke self-test regression mobility partition hamel2023 --seed 1 --out build/suites & \
	$(BIN)/aerorig run security faults --exclude long --allow-known-failures --seed 1 \
		--out build/suites-adverse; adverse=$$?; wait $$! && exit $$adverse

$(BOARDS:%=agent-%): agent-%: cross-tools
	@mkdir -p "$(BOARD_AGENTS)"
	export $(CROSS) && $(CARGO) xtask board $* "$(BOARD_AGENTS)/aerorig-agent-$*"
	export $(CROSS) && $(CARGO) xtask partition "$(BOARD_AGENTS)" $*

# For `aerorig study varner2025`.
once-programs: setup
	@mkdir -p "$(BOARD_AGENTS)"
	$(CARGO) xtask once "$(BOARD_AGENTS)"

# wolfSSL is under the GPL, so neither set-up nor the wheel has these.
agent-wolfssl: setup
	target-agents/wolfssl/build pc "$(BOARD_AGENTS)/aerorig-agent-wolfssl"

agent-stm32: setup
	@ci/install-packages < ci/stm32-packages.txt
	target-agents/wolfssl/build stm32 "$(BOARD_AGENTS)/aerorig-agent-stm32.bin"

# Whole Linux systems for QEMU to boot.
systems: cross-tools test-tools
	@ci/install-packages < ci/kernel-packages.txt
	@ci/systems/make-part debian-kernel armhf
	@ci/systems/make-part debian-kernel arm64
	@ci/systems/make-part debian-root armhf
	@ci/systems/make-part e500-kernel powerpc
	@export $(CROSS) && ci/systems/make-part e500-root powerpc

manual: dev-tools
	$(BIN)/python -m ci.manual
	$(BIN)/mkdocs build --quiet
	@echo "The manual is build/manual/index.html"

# The keyword library's reference page.
keywords: setup
	$(BIN)/libdoc aerorig.keywords.Aerorig build/keywords.html

dev-tools: setup
	@$(SET_UP) dev-tools

test-tools: dev-tools
	@ci/install-packages < ci/test-packages.txt
	@ci/unpack-packages build/servers < ci/server-packages.txt

cross-tools: setup
	@ci/install-packages < ci/cross-packages.txt
	@ci/unpack-packages "$(DEBIAN_RUST)" < ci/rust-packages.txt
	@$(BIN)/pip install --quiet --constraint ci/constraints.txt ziglang
