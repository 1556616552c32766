PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
UV_VERSION := 0.13.15
INSTALL := $(UV) pip install --quiet --python $(BIN)/python
BUF := npx --yes @bufbuild/buf@1.76.0

.PHONY: run test install dev lint protos lock bench

run: install ## Start Redis, the service and a worker. ARGS go to `turnfold up`.
	@exec $(BIN)/turnfold up $(ARGS)

test: dev ## Run the tests. ARGS go to pytest.
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

install: $(UV) ## Install Turnfold in .venv. uv compiles again only if a compiled source changed.
	@$(INSTALL) --constraints requirements.lock --build-constraints requirements.lock --editable .

dev: install ## Add the tools for tests, linting and benchmarks.
	@$(INSTALL) --requirements requirements.lock

$(UV):
	@sh tools/check-prerequisites.sh $(PYTHON)
	@echo "Setting up .venv and compiling the rules. This takes about a minute, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

lint: dev ## Check style, types, imports and protos. buf needs Node.js.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BUF) lint
	$(BUF) format --diff --exit-code

protos: $(UV) ## Generate the Python code from the .proto files.
	@$(INSTALL) --requirements requirements.lock
	sh tools/generate-protos.sh $(BIN) protos

lock: $(UV) ## Pin the dependencies in pyproject.toml. ARGS=--upgrade moves to the newest.
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --group dev \
		--all-extras --output-file requirements.lock $(ARGS) pyproject.toml

bench: dev ## Measure the figures in docs/performance.md.
	$(BIN)/python -m bench $(ARGS)
