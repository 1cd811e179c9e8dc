# A thin front for CMake. Each target first installs the Debian or Ubuntu packages that it lacks.
#
#   make            build/onceward, optimised
#   make demo       watch it survive a blog that misbehaves
#   make install    into PREFIX (/usr/local), below DESTDIR if that is set; make uninstall undoes it
#   make package    build/onceward_VERSION_ARCH.deb
#   make dist       build/onceward-VERSION-linux-ARCH.tar.gz, with all its libraries, for any Linux
#   make image      build/onceward-VERSION-image.tar, a container image of that
#   make libraries  the Python wheel and the npm tarball, in build/libraries
#   make test       the unit and end-to-end tests
#   make test-real  the recipes against real services; REAL=tests/real/test_git.py for a part
#   make test-postgres  the ledger's tests and three nodes, on a real PostgreSQL
#   make test-crash  kills, failing disks and power cuts at each point, and a small soak
#   make test-mcp   mcp and wrap with the official SDKs, servers and conformance suite
#   make test-guides  the commands of the README and the guides
#   make test-browser  the console in Chromium
#   make test-clients  the proxy with stripe-node, got, axios, ws, curl, git and Chromium
#   make test-functions  the Python and TypeScript libraries, and their examples in agent frameworks
#   make test-newest  the HTTP and mail tests on the newest libcurl and libmicrohttpd
#   make test-alerts  the example Prometheus rules and the metrics, with promtool
#   make soak       soak-simulator and soak-crash
#   make soak-simulator  ten million simulated histories; HISTORIES=100000 for fewer
#   make soak-crash  a fault at every single write, and OPERATIONS=100000 under random kills
#   make mutants    take each safety rule away in turn: the simulator must notice
#   make test-package  tries the archive, the image, and the .deb, which it installs and removes
#   make sanitize   the unit and end-to-end tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make fuzz       libFuzzer, FUZZ_SECONDS on each target; FUZZ=page for one
#   make bench      the benchmarks of docs/performance.md; BENCH=api for one
#   make bench-peers  speed and safety beside Restate, DBOS and nginx
#   make lint       formatting, static analysis, the layers' arrows and the manual's links
#   make format     reformat the C files and the console
#   make clean      remove all that was built

BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
# The system's own, which sees the system's pytest.
PYTHON ?= /usr/bin/python3
REAL ?= tests/real
OPERATIONS ?= 100000
HISTORIES ?= 10000000
BENCH ?= footprint fsync api nodes ledger console wrap calls verify batch growth
FUZZ ?=
FUZZ_SECONDS ?= 60
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

C_FILES = $(shell find src packaging tests -name node_modules -prune -o \( -name '*.[ch]' -o -name '*.cpp' \) \
	-print | sort)
SHELL_FILES = $(shell grep -rlE '^.!/.*\b(ba)?sh$$' .ci bench examples packaging scripts tests --exclude='*.py' \
	--exclude-dir=node_modules) \
	$(wildcard tests/testbed/*lib.sh)
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

.PHONY: all demo test test-real test-mcp test-browser test-postgres sanitize fuzz lint format clean
.PHONY: test-clients test-newest test-alerts simulator soak soak-simulator mutants test-crash soak-crash
.PHONY: build-tests bench bench-peers install uninstall package dist image test-package
.PHONY: libraries test-functions test-guides
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=OFF
	@ln -sf $(BUILD)/compile_commands.json .
	@cmake --build $(BUILD) --parallel $(JOBS)

demo: all
	@$(BUILD)/onceward demo

install: all
	DESTDIR='$(DESTDIR)' cmake --install $(BUILD) --prefix '$(PREFIX)'

uninstall:
	@scripts/uninstall $(BUILD) '$(PREFIX)' '$(DESTDIR)'

package: all
	@scripts/install-packages package
	@scripts/make-deb $(BUILD)

dist: all
	@cmake --build $(BUILD) --target launcher
	@scripts/make-dist $(BUILD)

image: dist
	@scripts/install-packages image
	@scripts/make-image $(BUILD)

# From a copy, since setuptools litters the folder that it builds.
libraries:
	@scripts/install-packages libraries node
	@rm -rf $(BUILD)/libraries && mkdir -p $(BUILD)/libraries
	@cp -r libraries/python $(BUILD)/libraries && cp LICENSE $(BUILD)/libraries/python
	$(PYTHON) -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir $(BUILD)/libraries \
		$(abspath $(BUILD))/libraries/python
	@rm -r $(BUILD)/libraries/python
	npm pack --silent --pack-destination $(BUILD)/libraries

build-tests:
	@scripts/install-packages build test
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=ON
	@cmake --build $(BUILD) --parallel $(JOBS)

test: build-tests
	@ln -sf $(BUILD)/compile_commands.json .
	ctest --test-dir $(BUILD) --parallel $(JOBS) --timeout 300 --no-tests=error --output-on-failure
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet --numprocesses $$((2 * $(JOBS)))

# A service's tests go to one worker, which installs and starts it. Each worker often waits, for a
# download or a server, so there are more of them than cores.
test-real: all
	@scripts/install-packages test services
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet --numprocesses 4 --dist loadgroup $(REAL)

# These tests mostly wait, so more of them run at once than there are cores.
test-postgres:
	@scripts/install-packages build test postgres
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=ON
	@cmake --build $(BUILD) --parallel $(JOBS) --target onceward \
		$(patsubst %,ledger_%_test,store browsing queue rivals)
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet --numprocesses 3 tests/postgres

test-crash:
	@scripts/install-packages build test
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=ON
	@cmake --build $(BUILD) --parallel $(JOBS) --target onceward crash_shim
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet --numprocesses 3 tests/crash $(CRASH)

test-mcp: all
	ONCEWARD=$(BUILD)/onceward tests/mcp/run

test-guides: all
	@scripts/install-packages test node
	@[ -d tests/mcp/node_modules ] || npm ci --prefix tests/mcp --no-audit --no-fund
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet tests/guides

test-browser: all node_modules/.package-lock.json
	@scripts/install-packages browser
	ONCEWARD=$(BUILD)/onceward node --test tests/browser/*.test.js

test-clients: all node_modules/.package-lock.json
	@scripts/install-packages browser test
	ONCEWARD=$(BUILD)/onceward node --test tests/clients/*.test.js

test-functions: all libraries node_modules/.package-lock.json
	@scripts/install-packages test
	ONCEWARD=$(BUILD)/onceward PYTHON=$(PYTHON) tests/functions/run

test-newest: all
	@scripts/install-packages test services
	ONCEWARD=$(BUILD)/onceward PYTHON=$(PYTHON) tests/newest/run

test-package: package image
	@scripts/install-packages test package-test node
	ONCEWARD=$(BUILD)/onceward $(PYTHON) -m pytest --quiet --numprocesses $(JOBS) --dist loadfile \
		tests/package

test-alerts: all
	ONCEWARD=$(BUILD)/onceward tests/alerts/run

node_modules/.package-lock.json: package-lock.json
	@scripts/install-packages node
	npm ci --ignore-scripts --no-audit --no-fund

simulator:
	@scripts/install-packages build test
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=ON
	@cmake --build $(BUILD) --parallel $(JOBS) --target simulator

soak: soak-simulator soak-crash

# Each core takes an equal stretch of the seeds.
soak-simulator: simulator
	@share=$$(( ($(HISTORIES) + $(JOBS) - 1) / $(JOBS) )); seq 1 $$share $(HISTORIES) | \
		xargs -n 1 -P $(JOBS) $(BUILD)/tests/simulation/simulator $$share

soak-crash:
	@$(MAKE) --no-print-directory test-crash CRASH="--thorough --operations $(OPERATIONS)"

mutants: simulator
	$(PYTHON) tests/simulation/mutants.py $(BUILD)

# SANITIZED=build-tests only builds it.
SANITIZED ?= test
sanitize:
	@$(MAKE) --no-print-directory $(SANITIZED) BUILD=$(BUILD)/sanitize \
		CMAKE_FLAGS="$(CMAKE_FLAGS) -DONCEWARD_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug"

fuzz:
	@scripts/install-packages build test fuzz
	@$(CONFIGURE) -B $(BUILD)/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
		-DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_C_FLAGS=-O1 -DONCEWARD_TESTS=ON -DONCEWARD_SANITIZE=ON -DONCEWARD_FUZZ=ON
	@cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzzers
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

bench: all
	@scripts/install-packages bench postgres node
	@missed=0; for name in $(BENCH); do echo "== bench/$$name.py"; \
		$(PYTHON) bench/$$name.py $(BUILD)/onceward || missed=1; done; exit $$missed

bench-peers: all
	@scripts/install-packages bench postgres node
	bench/peers/peer.sh install
	ONCEWARD=$(abspath $(BUILD))/onceward bench/peers/speed.sh \
		onceward restate restate-tuned nginx onceward-postgres dbos
	ONCEWARD=$(abspath $(BUILD))/onceward bench/peers/safety.mjs

lint: node_modules/.package-lock.json
	@scripts/install-packages build test lint
	@$(CONFIGURE) -B $(BUILD) -DONCEWARD_TESTS=ON
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	@echo shellcheck; shellcheck --external-sources $(SHELL_FILES)
	$(PYTHON) scripts/check_layers.py
	$(PYTHON) scripts/check_links.py
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy
	npm run --silent lint
	@echo clang-tidy; echo $(filter-out %.h,$(C_FILES)) | xargs -n 4 -P $(JOBS) \
		clang-tidy -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics

format: node_modules/.package-lock.json
	@scripts/install-packages lint
	@clang-format -i $(C_FILES)
	@npm run --silent format

clean:
	rm -rf $(BUILD) node_modules compile_commands.json
