PYTHON ?= python3
BIN := .venv/bin
export URL
# pip compiles the libraries, but not an editable project.
COMPILE := $(BIN)/python -m compileall -q kodybot middlewares pipelines spiders

.PHONY: run test check lint bench bench-all

run: .venv/.run
	@$(BIN)/python -m kodybot.demo $${URL:+"$$URL"}

test: .venv/.test tests/node_modules
	@tools/need postgresql
	@tools/need chromium
	@tools/need nginx
	@tools/need iproute2
	$(BIN)/pytest -q -n 14 --dist worksteal

check: lint
	$(BIN)/pytest -q -n 2 -m "not integration"

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/.bench
	@tools/need nginx
	$(BIN)/python -m benchmarks.crawl
	$(BIN)/python -m benchmarks.start

# DATA names the folder of labelled pages that docs/figures.md describes.
# WORDPRESS and WOOCOMMERCE name their source folders.
bench-all: bench
	@tools/need postgresql
	@tools/need chromium
	$(BIN)/python -m benchmarks.crawl --https --rounds 1
	$(BIN)/python -m benchmarks.crawl --pages 120 --rounds 1 --only codai_crawler
	set -e; for name in skew links processes frontier removal render stores night_watch contradictions migration \
		data_study search_speed "search_speed --postgres" features "features --postgres" fuzz soak; \
	do echo "$$name"; $(BIN)/python -m benchmarks.$$name; done
	$(BIN)/python -m benchmarks.manuals .venv/manuals
	$(BIN)/python -m benchmarks.search_quality .venv/manuals
	$(BIN)/python -m benchmarks.search_speed --semantic --server
ifdef DATA
	$(BIN)/python -m benchmarks.crawl --saved $(DATA)/articles --rounds 1
	$(BIN)/python -m benchmarks.crawl --saved $(DATA)/wcxb --rounds 1
	$(BIN)/python -m benchmarks.processes --saved $(DATA)/articles --only cpu
	$(BIN)/python -m benchmarks.reading $(DATA)
	$(BIN)/python -m benchmarks.robots_spec $(DATA)/robots-spec
	$(BIN)/python -m benchmarks.search_quality $(DATA)/xquad-ro --xquad
endif
ifdef WOOCOMMERCE
	@tools/need php
	@tools/need mariadb
	$(BIN)/python -m benchmarks.woocommerce $(WORDPRESS) $(WOOCOMMERCE)
endif

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kodybot needs Python 3.11 or later: make PYTHON=python3.12")'
	@$(PYTHON) -m venv .venv || { tools/need venv && $(PYTHON) -m venv --clear .venv; }

.venv/.run: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv ..."
	@$(BIN)/pip install --quiet --editable .
	@$(COMPILE)
	@touch $@

.venv/.test .venv/.bench: .venv/.%: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@$(COMPILE)
	@touch $@ .venv/.run

tests/node_modules: tests/package.json
	@tools/need npm
	npm install --prefix tests --no-package-lock --no-audit --no-fund --silent
	@touch $@
