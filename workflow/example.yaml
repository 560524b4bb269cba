# Meshes a bundled DEM in pieces. From the repository's root:
#     snakemake --configfile workflow/example.yaml --cores all

# The flags of `rasputin pieces plan`, but for --out. Quote words as in a shell; *, ~ and $ stay as they are.
flags: >-
  --dem tests/fixtures/copernicus_san_gabriel.tif
  --tolerance 2
  --piece-size 128

# Holds the plan, the pieces and the outputs.
folder: demo.pieces
out: [mesh.pvtu, mesh.vtu]

# These are optional.
record: record.json
preview: preview.png
rasputin: rasputin
