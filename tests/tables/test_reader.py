"""Files as people save them give the clean file's result, or a message that names the cause."""

import re

import numpy as np
import pandas as pd
import pytest

from lpp_gplvm.data.tables import sheet
from lpp_gplvm.data.tables.reader import read_table

FEATURES = ["mass", "acid", "count"]
VALUES = np.array(
    [
        [1485.6, -2.325, 660],
        [2686.25, 0.5, 161],
        [761.0, np.nan, 369],
        [3811.3, 1.25, 837],
        [322.5, -0.125, 945],
        [3533.1, 0.75, 96],
    ]
)
IDS = ["007", "b", "c", "d", "e", "f"]
LABELS = ["rosé", "red", "None"] * 2
FRAME = pd.DataFrame({"name": IDS, "kind": LABELS, **dict(zip(FEATURES, VALUES.T, strict=True))})
CLEAN = FRAME.to_csv(index=False)
TABS = FRAME.to_csv(index=False, sep="\t", na_rep="NA")
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, **options):
        path = tmp_path / "my table.CSV"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, **options)

    return write_and_read


def assert_is_the_clean_table(table):
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.features, table.ids, table.labels) == (FEATURES, IDS, LABELS)


SAME = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "tabs and spaces in text": FRAME.assign(run="run 1").to_csv(index=False, sep="\t"),
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "aligned with spaces": FRAME.to_string(index=False),
    "thousands commas": CLEAN.replace("1485.6", '"1,485.6"'),
    "thousands points": GERMAN.replace("1485,6", "1.485,6"),
    "thousands spaces": GERMAN.replace("1485,6", "1\u00a0485,6"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Harvest of 2024\n\n" + CLEAN,
    "padded title and details": "Harvest,,,,\nRows:,6,,,\n,,,,\n" + CLEAN,
    "comments with commas": "# export, v2, north, 2024, final\n#\n" * 80 + CLEAN,
    "comments between rows": CLEAN.replace("\nc,", "\n# a, b, c, d, e\nc,") + "# end, at last\n",
    "commented header": "# Harvest\n# " + CLEAN,
    "first column called #": CLEAN.replace("name", "#"),
    "spreadsheet error": FRAME.to_csv(index=False, na_rep="#DIV/0!"),
    "German spreadsheet error": FRAME.to_csv(index=False, sep=";", na_rep="#WERT!"),
    "spaces, then a tab and quoted text": "".join(
        f'{line}\t"car,  no {row}"\n'
        for row, line in enumerate(FRAME.to_string(index=False).splitlines())
    ),
    "spaces in the header, tabs below": TABS.replace("\t", " ", 4),
    "spaces above, tabs below": TABS.replace("\t", " ", 12),
    "a title with a word for each column": "The harvest of last year\n" + TABS,
    "indented comment": "  # export, v2, north, x, y\n" + CLEAN,
    "doubled tabs": TABS.replace("\t161", "\t\t161"),
    "tabs and two numbers in a cell": FRAME.assign(at="51.5 -0.1").to_csv(index=False, sep="\t"),
    "separator hint": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\nc,", "\n\n  \n,,,,\nc,") + "\n\n",
    "unnamed index": FRAME.to_csv(),
    "filtered index": FRAME.set_axis([9, 2, 30, 4, 11, 7]).to_csv(),
    "index saved twice": FRAME.assign(**{"Unnamed: 0": range(6)}).to_csv(),
    "R's row names": FRAME.to_csv(index_label=False),
    "row counter": FRAME.assign(case=range(101, 107)).to_csv(index=False),
    "NA": FRAME.to_csv(index=False, na_rep="NA"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": re.sub(r"(\d)\n", r"\1,\n", CLEAN),
    "spaces after separators": CLEAN.replace(",", ", "),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "typographic minus": CLEAN.replace("-", "−"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "label in capitals": CLEAN.replace("kind", "KIND"),
    "dates first": pd.concat(
        [pd.Series(pd.date_range("2024-01-05", periods=6), name="day"), FRAME], axis=1
    ).to_csv(index=False),
    "notes with separators": FRAME.assign(note='a; b, "c"\nd').to_csv(index=False),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_text_as_people_save_it(read, text):
    assert_is_the_clean_table(read(text, label="Kind"))


REFUSED = {
    "stray word": (CLEAN.replace("837.0", "lost"), "row 5, column 'count': 'lost' is not a"),
    "row numbers count skipped lines": (
        "Title\n\n" + CLEAN.replace("\nc,", "\n \n\nc,").replace("837.0", "<5"),
        "row 9, column 'count'",
    ),
    "infinity": (CLEAN.replace("837.0", "inf"), "row 5, column 'count': 'inf' is infinite"),
    "cut short": (CLEAN[:-12], "row 7 has 3 cells, but the table has 5"),
    "units": (CLEAN.replace("count\n", "count\n,,kg,pH,n\n"), "row 2, column 'mass'.*units"),
    "two files joined": (CLEAN + CLEAN, "row 8, column 'mass': 'mass' is not a number"),
    "totals": (CLEAN + "Total,,12599.75,0.05,3068\n", "row 8 holds the totals"),
    "twin columns": (CLEAN.replace("acid", "mass"), "columns 3 and 4 are both called 'mass'"),
    "unclosed quote": ('a,b,note\n1,2,x\n3,5,"big\n4,1,y\n', "row 3 opens a quote"),
    "two unclosed quotes": ('a,b,note\n1,2,"big\n3,5,x\n4,1,"small\n', "row 2 opens a quote"),
    "codes beside commas": ("plot;a\n1.1;1,324\n1.2;6,856\n", "could stand for decimals or"),
    "ambiguous mark": ("a;b\n1,234;7\n5,678;3\n", "'5,678' could stand for decimals or"),
    "word in a first row": ("1,x,3\n7,5,2\n4,9,6\n", "row 1 could be a header or data"),
    "wavelengths": ("400,410,420\n" + "1,3,2\n5,1,4\n" * 4, "row 1 could be a header or data"),
    "years": ("land,2019,2020,2021\nA,1,5,6\nB,2,3,9\n", "row 1 could be a header or data"),
    "one column or two": ("x\n1,5\n2,25\n", "one column with decimal commas, or two"),
    "another encoding": (CLEAN.encode("cp1252"), "not utf-8 text.*encoding option"),
    "header only": ("a,b,c\n", "no rows of data"),
    "empty": ("", "is empty"),
    "blank": ("\n \n", "is empty"),
    "no numbers": ("a,b\nx,y\nx,z\n", "no column of numbers"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_refusal_names_the_file_and_the_cause(read, text, message):
    with pytest.raises(ValueError, match=f"my table.CSV: .*{message}"):
        read(text)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1,234;7\n5,678;3\n", decimal=",").values[0, 0] == 1.234
    assert read("a;b\n1,234;7\n5,678;3\n", decimal=".").values[0, 0] == 1234
    assert read("x\n1,5\n2,25\n", decimal=",").values.tolist() == [[1.5], [2.25]]
    spectra = "400,410,420\n" + "1,3,2\n5,1,4\n" * 4
    assert read(spectra, header=True).features == ["400", "410", "420"]
    assert len(read(spectra, header=False).values) == 9
    assert_is_the_clean_table(read(CLEAN.encode("utf-16"), encoding="utf-16", label="kind"))


def test_without_a_header_no_row_is_lost(read):
    table = read(FRAME.to_csv(index=False, header=False), label="2", id_column="1")
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.ids, table.labels, table.has_header) == (IDS, LABELS, False)


def test_a_sparse_first_row_is_data_unless_a_header_follows(read):
    text = "s0,1.5,,,\ns1,2.5,7,3,1\ns2,0.5,2,9,4\ns3,1.5,4,1,8\n"
    assert read(text).ids == ["s0", "s1", "s2", "s3"]
    assert read(text.replace("s0", "Rows:")).ids == ["s1", "s2", "s3"]


def test_only_features_settle_the_decimal_mark(read):
    with pytest.raises(ValueError, match="could stand for decimals or"):
        read("plot\ta\n1.1\t1,324\n1.2\t6,856\n", id_column="Plot")


def test_an_empty_row_among_the_data_is_reported(read):
    assert read(CLEAN + "\n\n").notes == read(CLEAN).notes
    assert "the first being row 4" in read(CLEAN.replace("\nc,", "\n,,,,\nc,")).notes[0]


def test_sorting_by_a_measurement_keeps_it(read):
    prices = np.sort(np.random.default_rng(0).integers(90_000, 900_000, 30))
    frame = pd.DataFrame({"price": prices, "x": np.sin(prices)})
    assert read(frame.to_csv(index=False)).features == ["price", "x"]


def test_numbered_columns_from_pandas_are_a_header(read):
    np.testing.assert_array_equal(read(pd.DataFrame(VALUES).to_csv()).values, VALUES)


@pytest.mark.parametrize(
    "counter",
    [
        np.arange(12),
        np.arange(12)[::-1],
        np.arange(12) * 5,
        [*range(1, 8), *range(1, 6)],
        [0, None, *range(2, 12)],
    ],
    ids=str,
)
def test_a_counter_is_a_feature_only_on_request(read, counter):
    frame = pd.DataFrame({"x": np.sin(np.arange(12)), "n": counter, "y": [3, 1, 2] * 4})
    table = read(frame.to_csv(index=False))
    assert table.features == ["x", "y"]
    assert re.search("'n'.*row counter", "\n".join(table.describe()))
    assert read(frame.to_csv(index=False), features=["n", "x"]).features == ["n", "x"]


def test_description_accounts_for_every_column(read):
    text = FRAME.assign(site="north", blank=None, batch_id=[1, 1, 2] * 2).to_csv(index=False)
    assert read(text, label="kind", id_column="name", drop=["COUNT"]).describe() == [
        "rows: 6",
        "features: 2 ('mass', 'acid')",
        "ID: 'name'",
        "label: 'kind', 3 classes",
        "set aside: 'count' (dropped as asked)",
        "set aside: 'site' (text)",
        "set aside: 'blank' (empty)",
        "set aside: 'batch_id' (named like an ID)",
        "missing cells: 1 in 1 row",
    ]


def test_numbers_with_a_unit_are_shown_as_the_reason(read):
    assert read("a,b\n1.5,2%\n0.5,7%\n1,2%\n").set_aside == {"b": "text, such as '2%'"}


def test_a_measured_label_has_no_classes(read):
    frame = pd.DataFrame(
        {"x": np.sin(np.arange(60)), "dose": np.arange(60) / 7, "kind": [1, 2] * 30}
    )
    assert read(frame.to_csv(index=False), label="dose").classes is None
    assert read(frame.to_csv(index=False), label="kind").classes == ["1", "2"] * 30


def test_a_misspelt_column_gets_a_suggestion(read):
    with pytest.raises(ValueError, match="no column 'kinds' for the label; did you mean 'kind'"):
        read(CLEAN, label="kinds")


def test_workbook_with_notes_a_title_and_numbers_stored_as_text(tmp_path):
    path = tmp_path / "book.xlsx"
    mixed = FRAME.astype(object)
    mixed.loc[0, "mass"] = "1485,6"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes", header=False, index=False)
        mixed.to_excel(book, sheet_name="data", startrow=2, startcol=1, index=False)
        book.sheets["data"]["B1"] = "Harvest"
    assert_is_the_clean_table(read_table(path, label="kind"))


def test_workbook_with_two_tables_asks_which(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        FRAME[::-1].to_excel(book, sheet_name="old", index=False)
        FRAME.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(ValueError, match="one of its sheets: 'old', 'new'"):
        read_table(path)
    assert_is_the_clean_table(read_table(path, label="kind", sheet="New"))


def test_parquet_with_an_index_and_categories(tmp_path):
    FRAME.astype({"kind": "category"}).set_index("name").to_parquet(tmp_path / "t.parquet")
    assert_is_the_clean_table(read_table(tmp_path / "t.parquet", label="kind"))


def test_parquet_keeps_an_evenly_spaced_index(tmp_path):
    FRAME[FEATURES][1::2].to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert (table.ids, table.features) == (["1", "3", "5"], FEATURES)


def test_numpy_arrays_images_and_archives(tmp_path):
    np.save(tmp_path / "rows.npy", VALUES)
    table = read_table(tmp_path / "rows.npy")
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.default_scale == "columns"

    images = np.random.default_rng(0).integers(0, 255, (6, 4, 3), dtype=np.uint8)
    np.savez(tmp_path / "images.npz", X=images, y=[0, 1] * 3, weight=np.linspace(0, 1, 6) ** 2)
    table = read_table(tmp_path / "images.npz", label="y")
    np.testing.assert_array_equal(table.values, images.reshape(6, 12))
    assert (table.image_shape, table.default_scale) == ((4, 3), "global")
    assert table.labels == ["0", "1"] * 3


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}, 1]], dtype=object), "without Python objects"),
        (np.ones((3, 2), complex), "takes real numbers"),
        (np.ones((3, 2, 2, 3)), "rows × height × width"),
        (np.ones(3), "no table of numbers"),
    ],
)
def test_arrays_that_are_no_table(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "a.npy")


def test_limits_refuse_before_parsing(tmp_path, read):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sheet.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit is 2,000,000,000"):
        read_table(tmp_path / "huge.csv")
    np.lib.format.open_memmap(tmp_path / "huge.npy", "w+", np.uint8, (100_000, 3_000))
    with pytest.raises(ValueError, match="300,000,000 cells"):
        read_table(tmp_path / "huge.npy")
    with pytest.raises(ValueError, match="100,001 columns"):
        read("1," * sheet.MAX_COLUMNS + "1\n")
