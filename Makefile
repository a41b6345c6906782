PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_FLAGS ?=
CONSTRAINTS ?= constraints.txt
RECIPES := $(basename $(notdir $(wildcard recipes/*.yaml)))
# tests/conftest.py gives the tests their groups and their order.
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

# Container images often set it. Each step is a process, and would compile this package and Sockeye anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help install example demo dashboard docs test test-all test-comet test-docs test-faults test-gpu test-lowest test-torch test-mxnet test-recipes test-slurm lint bench $(RECIPES)

help:
	@echo "make example   noisy lines through t5-small, bare and hardened; downloads 240 MB"
	@echo "make demo      train, score and package on generated text, in a few minutes"
	@echo "make RECIPE    one of: $(RECIPES); takes SCALE=, SEARCH=1 or 0, ONLY=all or names, STUDY=, DATA=, WORK= and ARGS="
	@echo "make dashboard the latest search in the browser; takes RUN="
	@echo "make install   leaves $(BIN)/jhu-robust; takes EXTRAS=, such as pretrained or dictionary"
	@echo "make test      the test suite; with JHU_ROBUST_DATA set, on real corpora too"
	@echo "make test-all      test, -comet, -docs, -faults, -mxnet and -recipes in one run; takes KILLS="
	@echo "make test-comet    COMET's library on tiny checkpoints; installs 1 GB or more"
	@echo "make test-docs     the guides' commands and the Python examples"
	@echo "make test-faults   kills and other mishaps; takes KILLS="
	@echo "make test-gpu      the engines and a short benchmark on a GPU; DEVICE=cpu rehearses it"
	@echo "make test-lowest   the test suite with the oldest dependencies that setup.cfg allows"
	@echo "make test-torch    the engines with another torch, such as TORCH=2.14.1; installs several GB"
	@echo "make test-mxnet    the engine contract and existing models on Sockeye 1.18; installs 300 MB"
	@echo "make test-recipes  the long runs: search, studies, filtering, the robust recipe, and training pretrained models"
	@echo "make test-slurm    starts a private one-node Slurm; needs root and its packages"
	@echo "make docs      generates the reference, and builds the manual into site/"
	@echo "make lint      ruff, mypy and import-linter"
	@echo "make bench     speed beside stock Sockeye; needs DATA= or JHU_ROBUST_DATA"

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) -c $(CONSTRAINTS) -e .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) -c $(CONSTRAINTS) -e '.[$*]'
	@touch $@

install: $(VENV)/.installed $(addprefix $(VENV)/.installed-,$(EXTRAS))
	@$(BIN)/jhu-robust engine install sockeye

example: $(VENV)/.installed-pretrained
	$(BIN)/jhu-robust translate hf:google-t5/t5-small --pair en-fr -i docs/example.en --no-harden
	$(BIN)/jhu-robust translate hf:google-t5/t5-small --pair en-fr -i docs/example.en --harden

demo: fr-en

$(RECIPES): $(VENV)/.installed
	$(BIN)/jhu-robust run $@ $(strip $(if $(SCALE),--scale $(SCALE)) $(if $(SEARCH),--set search.enabled=$(SEARCH)) $(if $(STUDY),--set "only_studies=[$(STUDY)]") $(if $(ONLY),--set "only=[$(ONLY)]") $(if $(DATA),--data "$(DATA)") $(if $(WORK),--work "$(WORK)") $(ARGS))

$(filter %-pretrained,$(RECIPES)): $(VENV)/.installed-pretrained
ja-en-robust en-ja-robust: $(VENV)/.installed-dictionary

dashboard: $(VENV)/.installed
	$(BIN)/jhu-robust dashboard "$(or $(RUN),$(WORK),work)" $(ARGS)

test: $(VENV)/.installed-dev install
	$(PYTEST) -m "not comet and not mxnet and not long_recipe" --ignore tests/faults --ignore tests/gpu --ignore tests/slurm --ignore tests/docs/test_examples.py $(ARGS)

test-all: $(VENV)/.installed-dev install
	$(BIN)/jhu-robust engine install comet
	$(BIN)/jhu-robust engine install mxnet
	KILLS=$(or $(KILLS),20) $(PYTEST) --ignore tests/gpu --ignore tests/slurm $(ARGS)

test-comet: $(VENV)/.installed-dev
	$(BIN)/jhu-robust engine install comet
	$(BIN)/python -m pytest -m comet tests/neural $(ARGS)

test-docs: $(VENV)/.installed-dev install
	$(PYTEST) tests/docs/test_examples.py $(ARGS)

test-faults: $(VENV)/.installed-dev install
	KILLS=$(or $(KILLS),20) $(BIN)/python -m pytest --numprocesses 2 tests/faults $(ARGS)

test-gpu: $(VENV)/.installed-dev install
	$(BIN)/python -m tests.gpu.run $(DEVICE)

.venv-lowest/constraints.txt: setup.cfg constraints.txt
	mkdir -p $(@D)
	{ cat constraints.txt; $(PYTHON) tests/lowest.py; } > $@

test-lowest: .venv-lowest/constraints.txt
	$(MAKE) test VENV=$(<D) CONSTRAINTS=$<

test-torch:
	@test -n "$(TORCH)" || { echo "Name the release, such as: make test-torch TORCH=2.14.1"; exit 1; }
	mkdir -p .venv-torch-$(TORCH)
	echo "torch==$(TORCH)" > .venv-torch-$(TORCH)/constraints.txt
	$(MAKE) test VENV=.venv-torch-$(TORCH) CONSTRAINTS=.venv-torch-$(TORCH)/constraints.txt \
	  ARGS="tests/engines tests/wrapping tests/system $(ARGS)"

test-mxnet: $(VENV)/.installed-dev install
	$(BIN)/jhu-robust engine install mxnet
	$(PYTEST) -m mxnet --ignore tests/gpu $(ARGS)

test-recipes: $(VENV)/.installed-dev install
	$(PYTEST) -m long_recipe tests/end_to_end tests/pretrained $(ARGS)

test-slurm: $(VENV)/.installed-dev install
	$(BIN)/python -m pytest tests/slurm $(ARGS)

docs: $(VENV)/.installed-dev
	$(BIN)/python -m docs.generate
	$(BIN)/mkdocs build --strict --quiet
	@echo "The manual is in site/. To search it too, run $(BIN)/mkdocs serve."

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-bench $(VENV)/.installed-pretrained install
	$(BIN)/python -m benchmarks.speed $(strip $(if $(DATA),--data "$(DATA)") $(if $(WORK),--work "$(WORK)") $(ARGS))
