# The entry points. Each installs the Debian or Ubuntu packages that it lacks.
#
#   make run         build for one GPU architecture, then run the heat solver and a short benchmark
#   make build       leave a CMake build in build/
#   make test        the quick tests
#   make test-gpu    the GPU suite, which fails if there is no GPU
#   make test-hip    compile and link the library and the GPU suite for AMD, in build-hip/
#   make test-all    test, test-slow, test-sanitizers, test-threads, test-fuzz, test-mpich,
#                    test-system-ucx, test-torch, test-install and test-versions
#   make lint        check formatting, and run clang-tidy, shellcheck, ruff and mypy
#   make format      format the C, C++, CUDA and Python sources
#   make performance measure the speed goals, and rewrite docs/performance.md; TABLES selects
#   make bench-python  time what Python adds to a call
#
# CMAKE_FLAGS passes options to CMake, as in `make build CMAKE_FLAGS=-DGRIDLOOM_CUDA=OFF`, and JOBS
# overrides how many compilers run at once. The tests have a virtual environment of their own in
# VENV, which is made from the interpreter PYTHON.

BUILD ?= build
VENV ?= build-venv
export CMAKE_FLAGS JOBS PYTHON

NEED := scripts/install-packages.sh
CTEST := ctest --output-on-failure --no-tests=error --test-dir
WITH_TESTS := -DGRIDLOOM_BUILD_TESTS=ON
NEED_PYTHON := scripts/install-python.sh '$(VENV)'
WITH_PYTHON := -DGRIDLOOM_BUILD_PYTHON=ON -DPython_EXECUTABLE:FILEPATH=$(abspath $(VENV))/bin/python

# The builds that only run the MPI suites. They also show that the library builds without CUDA.
SUITES_ONLY := $(WITH_TESTS) -DGRIDLOOM_CUDA=OFF -DGRIDLOOM_BUILD_CLI=OFF \
               -DGRIDLOOM_BUILD_EXAMPLES=OFF

.PHONY: build build-tests run test test-gpu test-all test-slow test-sanitizers test-threads \
        test-fuzz test-mpich test-system-ucx test-torch test-install test-versions test-hip \
        bench-python lint format performance
# Each step already uses all the cores.
.NOTPARALLEL:

build:
	@$(NEED) build
	scripts/build.sh $(BUILD) -DGRIDLOOM_ONE_ARCHITECTURE=OFF

build-tests:
	@$(NEED) build test
	@scripts/provide-libraries.sh
	@$(NEED_PYTHON) test
	scripts/build.sh $(BUILD) $(WITH_TESTS) $(WITH_PYTHON)

run:
	@$(NEED) build
	scripts/build.sh $(BUILD) -DGRIDLOOM_ONE_ARCHITECTURE=ON
	scripts/demo.sh $(BUILD)

test: build-tests
	$(CTEST) $(BUILD) --parallel 2 --label-exclude '^(slow|gpu)$$'

test-gpu: build-tests
	tests/gpu/run.sh $(BUILD)

test-all: test test-slow test-sanitizers test-threads test-fuzz test-mpich test-system-ucx \
          test-torch test-install test-versions

test-slow: build-tests
	$(CTEST) $(BUILD) --label-regex '^slow$$'

# MPI libraries leak at exit, so leaks are left to the suites' own tests.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
test-sanitizers:
	@$(NEED) build test
	scripts/build.sh build-sanitizers $(SUITES_ONLY) -DCMAKE_BUILD_TYPE=None \
	  '-DCMAKE_CXX_FLAGS=$(SANITIZE)'
	ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 $(CTEST) build-sanitizers \
	  --tests-regex '^unit$$|\.(direct\.barrier|(two_per_node|tiny_chunks|time_sliced)\.signal)$$'

test-threads:
	@$(NEED) build test
	scripts/build.sh build-threads $(SUITES_ONLY) -DGRIDLOOM_UCX=OFF -DCMAKE_BUILD_TYPE=None \
	  '-DCMAKE_CXX_FLAGS=-O1 -g1 -fsanitize=thread' -- gridloom_threads
	$(CTEST) build-threads --tests-regex '^threads\.'

FUZZ_SECONDS ?= 20
test-fuzz:
	@$(NEED) build fuzz
	tests/fuzz/run.sh build-fuzz $(FUZZ_SECONDS)

# MPICH spins while it waits, so these are runs on few ranks.
test-mpich:
	@$(NEED) build test mpich
	scripts/build.sh build-mpich $(SUITES_ONLY) -DMPI_EXECUTABLE_SUFFIX=.mpich \
	  -DCMAKE_BUILD_TYPE=None -DGRIDLOOM_UCX=OFF -- gridloom_tests
	$(CTEST) build-mpich --tests-regex '^host\.(ranks_1|ranks_2)$$'
	GRIDLOOM_RANKS_PER_NODE=1 $(CTEST) build-mpich --tests-regex '^host\.ranks_2$$'

# After `make test`, ccache already has all but the device layer.
test-hip:
	@$(NEED) build test hip
	scripts/build.sh build-hip $(WITH_TESTS) -DGRIDLOOM_HIP=ON -DGRIDLOOM_NVSHMEM=OFF \
	  -- gridloom gridloom_cli gridloom_tests gridloom_standin_nccl
	$(CTEST) build-hip --tests-regex '^(cli\.info_hip|hip\.loads_rccl)$$'

# The distribution's own UCX, headers and library, whichever one the main build found.
test-system-ucx:
	@$(NEED) build test
	scripts/build.sh build-system-ucx $(SUITES_ONLY) -DCMAKE_BUILD_TYPE=None -DGRIDLOOM_UCX=ON \
	  -DGRIDLOOM_UCX_INCLUDE_DIR=/usr/include -- gridloom_tests gridloom_standin_tests
	$(CTEST) build-system-ucx --tests-regex '^(host|standin)\.ucx\.'

# The Python package with PyTorch and JAX.
test-torch: build-tests
	tests/frontends/python/with_torch.sh $(BUILD)

test-install: build-tests
	@$(NEED) routes
	@$(NEED_PYTHON) wheel
	VENV=$(VENV) tests/install/run.sh $(BUILD)

test-versions: build-tests
	@$(NEED) wheels
	tests/finding/real_versions.sh $(BUILD)

performance: build
	@$(NEED) bench
	python3 -B scripts/performance --build $(BUILD) $(TABLES)

bench-python:
	@$(NEED) build
	@$(NEED_PYTHON) test
	scripts/build.sh $(BUILD) $(WITH_PYTHON) -- gridloom_python gridloom_python_native
	PYTHONPATH=$(BUILD)/python $(VENV)/bin/python frontends/python/benchmark/overhead.py \
	  $(BUILD)/lib/libgridloom_python_native.so

lint:
	@$(NEED) build test format lint
	@$(NEED_PYTHON) test lint
	scripts/format.sh --check
	$(VENV)/bin/ruff format --no-cache --check
	$(VENV)/bin/ruff check --no-cache
	$(VENV)/bin/mypy --cache-dir $(VENV)/mypy-cache
	shellcheck --external-sources .ci/run $$(find scripts tests -name '*.sh')
	scripts/configure.sh build-lint $(WITH_TESTS) $(WITH_PYTHON) -DGRIDLOOM_UNITY=OFF
	scripts/tidy.sh build-lint

format:
	@$(NEED) format
	@$(NEED_PYTHON) lint
	scripts/format.sh
	$(VENV)/bin/ruff format --no-cache
