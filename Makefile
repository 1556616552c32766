PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
UV_VERSION := 0.13.15
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python
# Tests wait about as long as they compute. A file stays with one worker, which shares its fixtures.
WORKERS ?= $(shell expr 2 \* $$(getconf _NPROCESSORS_ONLN))
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder
NODE_BIN := node_modules/.bin
NODE_TOOLS := node_modules/.package-lock.json
TYPESCRIPT_PROTOS := clients/typescript/src/gen
BUNDLE := service/turnfold_service/web
SOURCES := protos common engine ai service local clients/python clients/cli
# setup.py keeps each native build here, by the hash of its sources.
export TURNFOLD_BUILD_CACHE ?= $(CURDIR)/build/native
COMPILED := $(wildcard $(shell sed -n '/^compiled = /,/^]/s/^ *"\(.*\)",/\1/p' pyproject.toml))
OWN_BASES := --build-arg BUILD_IMAGE=localhost/python-with-compiler --build-arg BASE_IMAGE=localhost/python

.PHONY: run quick test heavy install dev lint protos web lock snapshot bench fuzz browsers image go-example godot-example conformance

run: install ## Start Redis, the service and a worker. ARGS go to `turnfold up`.
	@exec $(BIN)/turnfold up $(ARGS)

quick: dev ## Run the tests that are not marked slow. ARGS go to pytest.
	$(PYTEST) -m "not slow and not heavy" $(ARGS)

test: dev $(NODE_TOOLS) ## Run the tests, which need Node.js, Chromium, curl and jq. ARGS go to pytest.
	$(PYTEST) -m "not heavy" $(ARGS)

heavy: dev ## Run the few tests that are too long for `make test`. ARGS go to pytest.
	$(PYTEST) -m heavy $(ARGS)

install: .venv/installed ## Install Turnfold in .venv, and compile again if a compiled source changed.
	@# Where Python may not write bytecode, every command would compile these as it starts.
	@$(BIN)/python -m compileall -q $(SOURCES)

dev: .venv/dev-installed install ## Add the tools for tests, linting and benchmarks.

# uv builds a source tree each time that it is asked to, so make decides when to ask.
.venv/installed: $(UV) pyproject.toml setup.py requirements.lock $(COMPILED)
	@echo "Installing, and compiling the rules and the search. This takes a minute or two."
	@$(INSTALL) --constraints requirements.lock --build-constraints requirements.lock --editable '.[compile]'
	@touch $@

.venv/dev-installed: $(UV) requirements.lock
	@$(INSTALL) --requirements requirements.lock
	@touch $@

$(UV):
	@sh tools/check-prerequisites.sh $(PYTHON)
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

$(NODE_TOOLS): package-lock.json
	@command -v npm >/dev/null || { echo "This needs Node.js 20.3 or later, with npm." >&2; exit 1; }
	@npm ci --ignore-scripts --loglevel=error

lint: .venv/dev-installed $(NODE_TOOLS) ## Check style, types, imports, protos, and that generated code is fresh.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=$$(echo $(SOURCES) | tr ' ' :) $(BIN)/lint-imports
	$(NODE_BIN)/buf lint
	for image in tests/promises/release-*/protos.binpb; do \
		$(NODE_BIN)/buf breaking --against $$image || exit 1; \
	done
	$(NODE_BIN)/buf format --diff --exit-code
	$(NODE_BIN)/biome ci --error-on-warnings
	$(NODE_BIN)/tsc
	@rm -rf build/fresh
	@sh clients/typescript/generate.sh build/fresh/protos
	@diff -rq build/fresh/protos $(TYPESCRIPT_PROTOS) || { echo "Run make protos." >&2; exit 1; }
	@cp -R clients/csharp build/fresh/csharp
	@$(BIN)/python tools/generate_csharp.py build/fresh/csharp
	@diff -rq build/fresh/csharp clients/csharp || { echo "Run make protos." >&2; exit 1; }
	@node clients/web/build.js build/fresh/web
	@diff -rq build/fresh/web $(BUNDLE) || { echo "Run make web." >&2; exit 1; }

protos: $(UV) $(NODE_TOOLS) ## Generate every client from the .proto files.
	@$(INSTALL) --requirements requirements.lock
	sh tools/generate-protos.sh $(BIN) protos
	$(BIN)/python tools/generate_csharp.py clients/csharp
	sh clients/typescript/generate.sh $(TYPESCRIPT_PROTOS)
	node clients/web/build.js $(BUNDLE)

web: $(NODE_TOOLS) ## Bundle the browser table from clients/web.
	node clients/web/build.js $(BUNDLE)

lock: $(UV) ## Pin the dependencies in pyproject.toml. ARGS=--upgrade moves to the newest.
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --group dev \
		--all-extras --output-file requirements.lock $(ARGS) pyproject.toml

snapshot: dev $(NODE_TOOLS) ## Record a release's promises in tests/promises. ARGS=release-N names it.
	$(BIN)/python -m tests.promises.snapshot $(ARGS)

image: dev ## Build the image with buildah, and play in it. BASE=own makes its base images here.
	$(if $(filter own,$(BASE)),sh tools/make-base-images.sh)
	buildah build --file deploy/Dockerfile --tag turnfold:0.1.0 $(if $(filter own,$(BASE)),$(OWN_BASES)) .
	$(BIN)/pytest tests/deploy/in_the_image.py $(ARGS)

go-example: ## Build examples/go, and play a match with it against a running service. ARGS go to it.
	sh examples/go/build.sh build/go
	build/go/player $(ARGS)

godot-example: ## Play a match from examples/godot against a running service, in Debian's godot3-server.
	godot3-server --path examples/godot

conformance: dev $(NODE_TOOLS) ## Run the clients' scenarios on ours, or on the command in DRIVER.
	CONFORMANCE_DRIVER="$(DRIVER)" $(BIN)/pytest tests/conformance $(ARGS)

bench: dev ## Measure the figures in docs/internals/performance.md.
	$(BIN)/python -m bench $(ARGS)

browsers: dev ## Play each game in Firefox and in WebKit. ARGS go to pytest.
	@$(INSTALL) "selenium>=4,<5"
	xvfb-run --auto-servernum --server-args="-screen 0 1400x1000x24" \
		$(BIN)/pytest tests/web/other_browsers.py $(ARGS)

fuzz: dev ## Fuzz the parsers, on Linux. ARGS name targets, and --seconds for each.
	@$(INSTALL) "atheris>=3,<4"
	$(BIN)/python -m fuzz $(ARGS)
