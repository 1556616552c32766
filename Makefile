PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
UV_VERSION := 0.13.15
BUF := npx --yes @bufbuild/buf@1.76.0

.PHONY: run test install lint protos lock bench

run: install ## Start Redis, the service and a worker. ARGS go to `turnfold up`.
	@exec $(BIN)/turnfold up $(ARGS)

test: install ## Run the tests. ARGS go to pytest.
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

install: .venv/locked ## Set up .venv. uv compiles again only if a compiled source has changed.
	@$(UV) pip install --quiet --python $(BIN)/python --no-deps --constraints requirements.lock \
		--build-constraints requirements.lock --editable .

.venv/locked: requirements.lock
	@sh tools/check-prerequisites.sh $(PYTHON)
	@echo "Setting up .venv and compiling the rules. This takes about a minute, once."
	@test -x $(UV) || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv==$(UV_VERSION); }
	@$(UV) pip install --quiet --python $(BIN)/python --requirements requirements.lock
	@touch $@

lint: install ## Check style, types, imports and protos. buf needs Node.js.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BUF) lint
	$(BUF) format --diff --exit-code

protos: .venv/locked ## Generate the Python code from the .proto files.
	sh tools/generate-protos.sh $(BIN) protos

lock: ## Pin the dependencies in pyproject.toml. ARGS=--upgrade moves to the newest.
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --group dev \
		--output-file requirements.lock $(ARGS) pyproject.toml

bench: install ## Measure the figures in docs/performance.md.
	$(BIN)/python -m bench $(ARGS)
