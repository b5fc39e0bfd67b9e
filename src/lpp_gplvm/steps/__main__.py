"""Runs one job, described by two lines of JSON on standard input: its settings and its files.

The rules run this file by its path. A job's environment, such as conda's, then needs only the
dependencies, and the code that runs is the code whose hash decided that it should.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("lpp_gplvm", Path(__file__).parents[1] / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["lpp_gplvm"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)

    from lpp_gplvm.steps.launch import launch

    sys.exit(launch(sys.argv[1], *sys.stdin))
