"""The built-in data sets: their files, checksums and addresses."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

_GITHUB = "https://raw.githubusercontent.com"
_LAWRENCE = f"{_GITHUB}/lawrennd/datasets_mirror/2eb6dce7501464457465facc7ef9334250efe4b4"


@dataclass(frozen=True)
class Source:
    """A data set's size, and where its files are found.

    `files` gives each file's SHA-256. For a .gz file it is that of the unpacked content, because
    packagers alter the header. A `table` has no address: users make it, and put it in a mirror
    folder or in that folder's `tables`.
    """

    rows: int
    columns: int
    address: str = ""
    files: dict[str, str] = field(default_factory=dict)
    table: str = ""

    def find_table(self, mirrors: Sequence[str]) -> Path | None:
        folders = (
            Path(mirror, inner).expanduser() for mirror in mirrors for inner in ("", "tables")
        )
        return next((it / self.table for it in folders if (it / self.table).is_file()), None)


def mirror_folders(configured: Sequence[str] = ()) -> list[str]:
    return [*filter(None, os.environ.get("LPP_GPLVM_MIRROR", "").split(os.pathsep)), *configured]


UCI_TABLES = {
    **{"satellite": (6435, 36), "vehicle": (846, 18), "letters": (20_000, 16), "dna": (3186, 180)},
    **{"vowel": (990, 9), "spam": (4601, 57), "musk": (476, 166), "sonar": (208, 60)},
}
SHAPE_ROWS = 5000
SHAPE_COLUMNS = {
    **{"square": 2, "circle": 2, "gaussian": 2, "noise": 32, "sheet": 50},
    **{"path": 50, "tree": 50, "roll": 3, "clusters": 20},
}

SOURCES = {
    **{name: Source(*size, table=f"{name}.csv.gz") for name, size in UCI_TABLES.items()},
    **{name: Source(SHAPE_ROWS, columns) for name, columns in SHAPE_COLUMNS.items()},
    "digits": Source(1797, 64),
    "oil": Source(
        2000,
        12,
        f"{_LAWRENCE}/three_phase_oil_flow",
        {
            "DataTrn.txt": "ff1aeeceb204de936990bc22cc9d0e4ca7094e993a6d723509c60be0b0f2a136",
            "DataTrnLbls.txt": "15e5ce14ca8054ca34b984b8da7d8ffeff682f86af2772911e9deccdd4d438c0",
            "DataTst.txt": "f287fda27a2b6b9e93de22ebed7229d1c57bd7e3154d6291b66f99521816e466",
            "DataTstLbls.txt": "411dcc8d566cf1f9a40bdb16d9d0e2ddf934b534a840e508efd4be4ce5827d2f",
        },
    ),
    "mnist": Source(
        7000,
        784,
        f"{_GITHUB}/fgnt/mnist/ae608a02b796c9ee908c082585a5f006fe05258e",
        {
            "t10k-images-idx3-ubyte.gz": (
                "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7"
            ),
            "t10k-labels-idx1-ubyte.gz": (
                "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"
            ),
        },
    ),
    "fashion": Source(
        70_000,
        784,
        f"{_GITHUB}/zalandoresearch/fashion-mnist"
        "/b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion",
        {
            "train-images-idx3-ubyte.gz": (
                "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888"
            ),
            "train-labels-idx1-ubyte.gz": (
                "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9"
            ),
            "t10k-images-idx3-ubyte.gz": (
                "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b"
            ),
            "t10k-labels-idx1-ubyte.gz": (
                "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34"
            ),
        },
    ),
    "orl": Source(
        400,
        10_304,
        f"{_LAWRENCE}/olivetti_faces",
        {"att_faces.zip": "591ee3fe091cf8ba972a76a039b911b2ea2fd04f57c03d3f9176be9493fbda3a"},
    ),
    "frey": Source(
        1965,
        560,
        f"{_LAWRENCE}/brendan_faces",
        {"frey_rawface.mat": "265a83a23adb081755cd3de375509828e690324d1d60f076b8ecebc840d59c64"},
    ),
}
