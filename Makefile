# `make demo` and `make test` need only Python 3.11 or 3.12 and make.

SUPPORTED := import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do $$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Most of what is installed is never imported, so it is not compiled beforehand.
INSTALL := "$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt --editable

PEERS := build/peers
# The launcher's tests drive this gcloud, and are skipped where there is no micromamba to install it.
GCLOUD_VERSION := 588.0.0
GCLOUD ?= $(HOME)/.cache/tatagen-tests/gcloud-$(GCLOUD_VERSION)
ifneq ($(shell command -v micromamba)$(wildcard $(GCLOUD)/.installed),)
TEST_TOOLS := $(GCLOUD)/.installed
export TATAGEN_TEST_GCLOUD := $(GCLOUD)/bin/gcloud
endif

# The pages' tests drive Chromium. Where make may install it, as in a container, they are not skipped.
ifeq ($(shell command -v chromedriver)$(shell id -u)$(notdir $(shell command -v apt-get)),0apt-get)
TEST_TOOLS += browser
endif

.PHONY: demo test lint docs install bench browser

demo: install
	"$(BIN)/tatagen" demo $(if $(DATA),--data "$(DATA)") $(if $(OUT),--out "$(OUT)")

# Many tests start the command, which without bytecode would compile the package each time.
test:
	@$(MAKE) --no-print-directory --jobs 2 docs $(TEST_TOOLS)
	PYTHONDONTWRITEBYTECODE= "$(BIN)/pytest" --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

$(GCLOUD)/.installed:
	@echo "Installing gcloud $(GCLOUD_VERSION) into $(GCLOUD), for the launcher's tests." >&2
	micromamba create --yes --quiet --prefix "$(GCLOUD)" --channel conda-forge google-cloud-sdk=$(GCLOUD_VERSION)
	@touch "$@"

browser:
	@echo "Installing Debian's chromium and chromium-driver, for the pages' tests." >&2
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium chromium-driver >/dev/null

bench: install $(PEERS)/.installed
	@test -n "$(DATA)" || { echo "Name a folder of TaTA's files: make bench DATA=<folder>." >&2; exit 2; }
	"$(BIN)/python" benchmarks/speed/bench.py "$(DATA)" --peers-python "$(PEERS)/bin/python" $(ARGS)

$(PEERS)/.installed: constraints.txt | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m venv "$(PEERS)"
	"$(PEERS)/bin/python" -m pip install --quiet --constraint constraints.txt torch transformers ctranslate2 sentencepiece protobuf
	@touch "$@"

# mypy and import-linter need the package in one tree, as a wheel has it.
lint: $(VENV)/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	rm -rf build/lint
	"$(BIN)/python" setup.py --quiet build_py --build-lib build/lint
	cd build/lint && "$(BIN)/mypy" --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p tatagen
	cd build/lint && "$(BIN)/lint-imports" ../../pyproject.toml --no-cache

# The API reference is read from the tree that lint makes.
docs: lint
	"$(BIN)/mkdocs" build --strict

install: $(VENV)/.installed

$(VENV)/pyvenv.cfg:
	@test -n "$(PYTHON)" || { echo "tatagen needs Python 3.11 or 3.12: name one with PYTHON=<path>." >&2; exit 2; }
	"$(PYTHON)" -m venv "$(VENV)"

$(VENV)/.installed: pyproject.toml setup.py constraints.txt | $(VENV)/pyvenv.cfg
	@echo "Installing tatagen into $(VENV). The first time takes a few minutes." >&2
	$(INSTALL) .
	@touch "$@"

$(VENV)/.dev: pyproject.toml setup.py constraints.txt | $(VENV)/pyvenv.cfg
	@echo "Installing tatagen and its test tools into $(VENV). The first time takes a few minutes." >&2
	$(INSTALL) ".[dev]"
	@touch "$@" "$(VENV)/.installed"
