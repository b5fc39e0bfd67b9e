"""One script for each rule of the workflow; `planning` reads its settings."""
