# Snakemake reads this by itself, with any executor.
rerun-incomplete: true
keep-going: true
retries: 2
# The default solves an integer program for each round of jobs, which is slow with thousands.
scheduler: greedy
