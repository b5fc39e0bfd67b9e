"""Damaged files give a table or a one-line ValueError, under a cap on memory and processor time."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from lpp_gplvm.data.tables.reader import read_table

PIECES = [*(bytes([byte]) for byte in b',;\t "\n\r.-0\x00\xff'), b"NA", b"1e999", b"x", b""]


def write_samples(folder):
    values = np.random.default_rng(0).normal(size=(7, 3)).round(2)
    frame = pd.DataFrame(values, columns=list("abc")).assign(kind=list("xyxyxyx"))
    frame.to_csv(folder / "a.csv")
    frame.head(2).to_csv(folder / "b.csv", sep=";", decimal=",", header=False, index=False)
    frame.to_excel(folder / "c.xlsx")
    frame.to_parquet(folder / "d.parquet")
    frame.to_csv(folder / "g.csv.gz", compression={"method": "gzip", "mtime": 0})
    np.save(folder / "e.npy", values)
    np.savez_compressed(folder / "f.npz", X=values, y=np.arange(7))
    return sorted(folder.iterdir())


def fuzz(folder, rounds, seed):
    random = np.random.default_rng(seed)
    tables = refusals = 0
    for path in write_samples(folder):
        original = path.read_bytes()
        for _ in range(rounds):
            data = bytearray(original)
            for _ in range(random.integers(1, 5)):
                start = random.integers(len(data) + 1)
                length = random.choice([0, 1, 1, 1, 1, 1, 8, 10_000])
                data[start : start + length] = PIECES[random.integers(len(PIECES))]
            path.write_bytes(data)
            try:
                table = read_table(path)
            except ValueError as error:
                assert str(error).startswith(str(path)) and "\n" not in str(error)
                refusals += 1
            else:
                assert table.values.shape == (len(table.ids), len(table.features))
                assert not np.isinf(table.values).any() and table.describe()
                tables += 1
    assert tables > rounds / 4 and refusals > rounds


def test_damaged_files(tmp_path):
    child = subprocess.run([sys.executable, __file__, tmp_path, "150", "0"], capture_output=True)
    assert child.returncode == 0, child.stderr.decode()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    fuzz(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
