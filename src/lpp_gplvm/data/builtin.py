"""Readers of the built-in data sets."""

import gzip
import io
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from lpp_gplvm.data.dataset import Array, Dataset
from lpp_gplvm.data.shapes import make_shape
from lpp_gplvm.data.sources import SHAPE_COLUMNS, SHAPE_ROWS, UCI_TABLES

Files = Mapping[str, Path]
_FLOW_REGIMES = np.array(["homogeneous", "annular", "stratified"])
_GARMENTS = np.array(
    [
        *("T-shirt/top", "trouser", "pullover", "dress", "coat"),
        *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
    ]
)


def read_idx(path: Path) -> Array:
    """A gzipped IDX file of bytes: 0, 0, 8, the number of axes, their big-endian sizes, data."""
    content = gzip.decompress(path.read_bytes())
    if len(content) < 4 or content[:3] != b"\0\0\x08":
        raise ValueError(f"{path} is not an IDX file of unsigned bytes")
    axes = content[3]
    try:
        shape = np.frombuffer(content, ">u4", axes, offset=4)
        return np.frombuffer(content, np.uint8, offset=4 + 4 * axes).reshape(shape)
    except ValueError:
        raise ValueError(f"{path} does not hold as many bytes as its header says") from None


def _images(
    images: Array, labels: Array, ids: Array | None = None, published_train: int | None = None
) -> Dataset:
    return Dataset(
        values=images.reshape(len(images), -1),
        labels=labels.astype(str),
        ids=(np.arange(len(images)) if ids is None else ids).astype(str),
        image_shape=np.array(images.shape[1:]),
        published_train=published_train,
    )


def _digits(files: Files) -> Dataset:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return _images(digits.images.astype(np.uint8), digits.target)


def _oil(files: Files) -> Dataset:
    """The training and test files. The validation file is development data, and is left out."""
    parts = {part: np.loadtxt(files[f"{part}.txt"]) for part in ("DataTrn", "DataTst")}
    one_hot = np.vstack([np.loadtxt(files[f"{part}Lbls.txt"]) for part in parts])
    return Dataset(
        values=np.vstack(list(parts.values())),
        labels=_FLOW_REGIMES[one_hot.argmax(axis=1)],
        ids=np.array([f"{part} {row + 1}" for part in parts for row in range(len(parts[part]))]),
        published_train=len(parts["DataTrn"]),
    )


def _mnist(files: Files) -> Dataset:
    """The test images, less the development data: those whose index ends in 7, 8 or 9."""
    labels = read_idx(files["t10k-labels-idx1-ubyte.gz"])
    rows = np.flatnonzero(np.arange(len(labels)) % 10 < 7)
    return _images(read_idx(files["t10k-images-idx3-ubyte.gz"])[rows], labels[rows], rows)


def _fashion(files: Files) -> Dataset:
    images, labels = (
        [read_idx(files[f"{part}-{kind}-ubyte.gz"]) for part in ("train", "t10k")]
        for kind in ("images-idx3", "labels-idx1")
    )
    return _images(np.concatenate(images), _GARMENTS[np.concatenate(labels)], None, len(images[0]))


def _orl(files: Files) -> Dataset:
    from PIL import Image

    names = [f"s{person}/{shot}" for person in range(1, 41) for shot in range(1, 11)]
    with zipfile.ZipFile(files["att_faces.zip"]) as archive:
        faces = [Image.open(io.BytesIO(archive.read(f"orl_faces/{name}.pgm"))) for name in names]
    people = np.array([name.split("/")[0] for name in names])
    return _images(np.stack([np.asarray(face) for face in faces]), people, np.array(names))


def _frey(files: Files) -> Dataset:
    from scipy.io import loadmat

    frames = loadmat(files["frey_rawface.mat"])["ff"].T.reshape(-1, 28, 20)
    return _images(frames, np.full(len(frames), ""))


def _uci_table(files: Files) -> Dataset:
    """The distinct rows of a CSV file whose first column is the label."""
    (path,) = files.values()
    cells = np.loadtxt(path, str, delimiter=",", skiprows=1, quotechar='"')
    values = cells[:, 1:].astype(float)
    rows = np.sort(np.unique(values, axis=0, return_index=True)[1])
    return Dataset(values[rows], cells[rows, 0], (rows + 1).astype(str))


def _shape(name: str, files: Files) -> Dataset:
    """Labelled by the place along the shape, so that a map's colours show a tear."""
    values, places = make_shape(name, SHAPE_ROWS)
    return Dataset(values, places.round(2).astype(str), np.arange(SHAPE_ROWS).astype(str))


READERS: dict[str, Callable[[Files], Dataset]] = {
    **dict.fromkeys(UCI_TABLES, _uci_table),
    **{name: partial(_shape, name) for name in SHAPE_COLUMNS},
    "digits": _digits,
    "oil": _oil,
    "mnist": _mnist,
    "fashion": _fashion,
    "orl": _orl,
    "frey": _frey,
}
