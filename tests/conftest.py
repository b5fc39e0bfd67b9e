import os
from pathlib import Path

import pytest

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.download import content_hash
from lpp_gplvm.data.sources import SOURCES


@pytest.fixture(scope="session")
def real_data():
    """Reads a built-in data set from the mirror folders, and skips the test if it is not there."""
    mirrors = [Path(it) for it in os.environ.get("LPP_GPLVM_MIRROR", "").split(os.pathsep) if it]

    def read(source):
        files = {}
        for name, sha256 in SOURCES[source].files.items():
            copies = [mirror / name for mirror in mirrors if (mirror / name).is_file()]
            files[name] = next((copy for copy in copies if content_hash(copy) == sha256), None)
            if files[name] is None:
                pytest.skip(f"real data: no folder in LPP_GPLVM_MIRROR has {source}'s {name}")
        return READERS[source](files)

    return read
