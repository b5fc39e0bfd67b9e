"""From the configuration to jobs. The Snakefile imports this, so it loads nothing heavy."""
