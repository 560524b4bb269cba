# The everyday commands. docs/development.md describes them.

STAND_IN := target/kartverket_stand_in.tif
BENCH ?= $(STAND_IN) tests/fixtures/copernicus_san_gabriel.tif --tolerance 1

.PHONY: demo build install test golden bench bench-formats bench-geopackage bench-attributes bench-noder bench-routing stand-in fuzz lint gdal

demo: build
	target/release/rasputin mesh --dem tests/fixtures/copernicus_san_gabriel.tif \
		--outlet -118.1583 34.2497 --outlet-crs EPSG:4326 --streams 1 --tolerance 5 --drain \
		--out demo.vtk --save-dem demo.tif --preview demo.png
	target/release/rasputin verify demo.vtk --dem demo.tif

build: gdal
	scripts/cargo build --release --locked --package rasputin-cli

install: gdal
	scripts/cargo install --locked --path crates/cli

test: gdal .venv/readers/installed
	scripts/cargo test --workspace --locked
	scripts/cargo run --locked --example mesh_and_verify tests/fixtures/copernicus_san_gabriel.tif target/example.vtk
	.venv/readers/bin/pytest --quiet

golden: gdal
	RASPUTIN_RECORD_GOLDEN=1 scripts/cargo test --workspace --locked --test golden

bench: build stand-in .venv/bench/installed
	.venv/bench/bin/python benches/compare.py $(BENCH)

bench-formats: build
	python3 benches/formats.py $(or $(DEM),$(error give a DEM, as in DEM=dem.tif)) -- --tolerance 5

bench-geopackage: build .venv/bench/installed
	.venv/bench/bin/python benches/geopackage.py $(or $(DEM),$(error give a DEM, as in DEM=dem.tif))

bench-attributes: build .venv/bench/installed
	.venv/bench/bin/python benches/attributes.py $(or $(DEM),$(error give a projected DEM, as in DEM=dem.tif))

bench-noder: .venv/bench/installed
	scripts/cargo build --release --locked --package rasputin-noding --example time_noder
	.venv/bench/bin/python benches/noder.py
	target/release/examples/time_noder

bench-routing: gdal .venv/bench/installed
	scripts/cargo build --release --locked --package rasputin-hydro --example time_routing
	.venv/bench/bin/python benches/routing.py $(or $(DEM),$(error give a projected DEM, as in DEM=dem.tif))

stand-in: gdal
	scripts/cargo run --locked --example stand_in $(STAND_IN)

fuzz: gdal fuzz/Cargo.lock
	cargo install --locked cargo-fuzz
	for target in $(or $(TARGET),$$(cargo fuzz list)); do \
		scripts/cargo fuzz run --sanitizer none -O -a $$target -- -max_total_time=$(or $(SECONDS_EACH),600) -timeout=10 || exit; \
	done

# The same versions as the product.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

lint: gdal fuzz/Cargo.lock .venv/lint/installed
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	scripts/cargo clippy --workspace --all-targets --locked -- -D warnings
	scripts/cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	.venv/lint/bin/ruff check
	.venv/lint/bin/ruff format --check
	.venv/lint/bin/mypy

gdal:
	@scripts/install-gdal

.venv/bench/installed: benches/requirements.txt
.venv/lint/installed: .ci/requirements.txt
.venv/readers/installed: tests/readers/requirements.txt
.venv/bench/installed .venv/lint/installed .venv/readers/installed:
	@scripts/install-python
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --requirement $<
	touch $@
