# ./run --profile workflow/profiles/slurm       (docs/cluster.md)
executor: slurm

# Your site: remove the comment signs and fill in what it requires.
# default-resources:
#   slurm_partition: short
#   slurm_account: my-project

# The most jobs in the queue at once.
jobs: 100
# Rules ask for more memory and time on each attempt.
retries: 2
keep-going: true
# Seconds for a compute node's files to appear on the submitting node.
latency-wait: 60
# The command holds paths and settings, which `sbatch --wrap` would expand a second time.
slurm-pass-command-as-script: true

# How many short jobs share one Slurm job, and the most cores that it asks for to run them.
group-components:
  splits: 50
  fits: 20
  scores: 50
  tables: 20
  figures: 20
cores: 4
# Downloads run on the submitting node.
local-cores: 1
