# The everyday commands. docs/development.md describes them.

STAND_IN := target/kartverket_stand_in.tif
BENCH ?= $(STAND_IN) tests/fixtures/copernicus_san_gabriel.tif --tolerance 1

.PHONY: demo build install test golden bench stand-in lint gdal

demo: build
	target/release/rasputin mesh --dem tests/fixtures/copernicus_san_gabriel.tif --tolerance 5 --out demo.vtk
	target/release/rasputin verify demo.vtk --dem tests/fixtures/copernicus_san_gabriel.tif

build: gdal
	cargo build --release --locked --package rasputin-cli

install: gdal
	cargo install --locked --path crates/cli

test: gdal
	cargo test --workspace --locked

golden: gdal
	RASPUTIN_RECORD_GOLDEN=1 cargo test --workspace --locked --test golden

bench: build stand-in .venv/bench/installed
	.venv/bench/bin/python benches/compare.py $(BENCH)

stand-in: gdal
	cargo run --locked --package rasputin-fixtures --example stand_in $(STAND_IN)

lint: gdal .venv/lint/installed
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	.venv/lint/bin/ruff check
	.venv/lint/bin/ruff format --check
	.venv/lint/bin/mypy

gdal:
	@scripts/install-gdal

.venv/bench/installed: benches/requirements.txt
.venv/lint/installed: .ci/requirements.txt
.venv/bench/installed .venv/lint/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@
