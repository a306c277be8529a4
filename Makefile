PYTHON ?= python3
BIN := .venv/bin

KAFKA ?= 4.4.0
KILLS ?= 1000
ON_KAFKA := TOPICLOOM_TEST_KAFKA_JARS=build/kafka-$(KAFKA)

.PHONY: demo test test-kafka lint faults

demo: .venv/installed
	$(BIN)/topicloom demo $(DEMO_OPTIONS)

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two run Apache Kafka, and so also need a JDK of version 17 or later, Maven and OpenSSL.
test-kafka: .venv/installed-test build/kafka-$(KAFKA)/fetched
	$(ON_KAFKA) $(BIN)/pytest tests/apache_kafka tests/intake/test_kafka.py tests/signals/test_sending.py \
		tests/operations/test_faults.py

faults: .venv/installed-test build/kafka-$(KAFKA)/fetched
	$(ON_KAFKA) TOPICLOOM_TEST_KILLS=$(KILLS) $(BIN)/pytest -s tests/operations/test_faults.py

build/kafka-%/fetched: tests/apache_kafka/pom.xml
	mvn --batch-mode --quiet --file $< -Dkafka=$* -DoutputDirectory=$(abspath $(@D)) dependency:copy-dependencies
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
