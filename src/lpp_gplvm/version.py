"""The package's version, where the code that the package's root imports can read it."""

__version__ = "0.1.0"
