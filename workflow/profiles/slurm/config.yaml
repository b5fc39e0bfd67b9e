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

# Slurm restarts a pre-empted job, if the partition allows. The plugin never resubmits one.
slurm-requeue: true

# How many short jobs share one Slurm job.
group-components:
  splits: 50
  fits: 20
  scores: 50
  tables: 20
  figures: 20
# The plugin runs them one after another, so each takes a `turn`: their times add up, while
# their cores and memory do not.
resources: {turn: 1}
set-resource-scopes: {turn: local}
# The most threads that a method may have.
cores: 64
# Downloads run on the submitting node.
local-cores: 1
