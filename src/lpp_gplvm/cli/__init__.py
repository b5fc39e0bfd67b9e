"""The `lpp-gplvm` command."""
