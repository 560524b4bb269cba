executor: slurm
# The most jobs that are queued or running at once.
jobs: 200
# Seconds that a shared file system may take to show another node's file.
latency-wait: 60
# `sbatch --wrap` would expand a $ or a backtick in a path.
slurm-pass-command-as-script: true

# The Snakefile sets memory. Times are in minutes, and double with each retry.
default-resources:
  runtime: 60 * 2 ** (attempt - 1)
  # slurm_account: my_project
  # slurm_partition: normal
set-resources:
  stitch:
    runtime: 240 * 2 ** (attempt - 1)
  index:
    runtime: 240 * 2 ** (attempt - 1)
