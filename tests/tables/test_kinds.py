"""Tables as their owners publish them: codes, bookkeeping columns, odd headers and packing."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA

from lpp_gplvm.data.tables.reader import read_table

ROWS = np.arange(60)
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)).round(3), columns=list("abcdef"))


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "t.csv", **options)

    return write_and_read


CODED = {
    "survey": (ROWS * 7 % 5 + 1, [-999]),
    "one digit": (ROWS * 7 % 5 + 1, [9]),
    "two codes": (ROWS * 7 % 18, [98, 99]),
    "closer than the column is wide": (650 + ROWS * 37 % 60 * 23, [-200]),
    "below ages": (18 + ROWS * 7 % 60, [-1]),
    "decimals": (FRAME["a"] * 10, [999.9]),
    "huge": (FRAME["a"], [1e30]),
}


@pytest.mark.parametrize(("column", "codes"), CODED.values(), ids=CODED)
def test_a_code_stops_the_reader_until_it_is_settled(read, column, codes):
    frame = FRAME.assign(q=np.where(ROWS % 10, column, np.resize(codes, 70)[ROWS // 10]))
    with pytest.raises(ValueError, match=r"of 'q'\) could stand for missing") as refusal:
        read(frame)
    offered = str(refusal.value).split("--missing ")[1].removesuffix(". Add ").split()
    assert list(map(float, offered)) == codes
    np.testing.assert_array_equal(read(frame, missing=offered).values, frame.replace(codes, np.nan))
    np.testing.assert_array_equal(read(frame, missing=["none"]).values, frame)


def test_listing_one_code_does_not_hide_another(read):
    frame = FRAME.copy()
    frame.loc[:3, "a"], frame.loc[:3, "b"] = -999, 9999
    with pytest.raises(ValueError, match=r"--missing 9999\."):
        read(frame, missing=[-999])
    assert np.isnan(read(frame, missing=[-999, "none"]).values).sum() == 4


def test_codes_match_words_other_spellings_and_single_precision(read, tmp_path):
    table = read("a;b\n1,5;n.d.\n-99,90;2\n3;4\n", missing=["N.D.", "-99.9"])
    np.testing.assert_array_equal(table.values, [[1.5, np.nan], [np.nan, 2], [3, 4]])
    np.save(tmp_path / "t.npy", np.float32([[1, -99.9], [2, 3]]))
    assert np.isnan(read_table(tmp_path / "t.npy", missing=[-99.9]).values[0, 1])


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_ordinary_tables_are_read_whole_and_standardised(read, name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).data
    table = read(frame)
    np.testing.assert_array_equal(table.values, frame)
    assert (table.components, table.default_scale) == ([], "columns")


def test_sparse_counts_and_doses_are_no_codes(read):
    random = np.random.default_rng(0)
    counts = random.negative_binomial(0.5, 1 / (1 + random.lognormal(-1, 2, 2000)), (60, 2000))
    frame = pd.DataFrame(counts).add_prefix("g").assign(dose=[0, 1, 10, 100, 1000] * 12)
    np.testing.assert_array_equal(read(frame).values, frame)


BOOKKEEPING = {
    "year": 2007 + ROWS % 3,
    "YearSold": 1990 + ROWS * 7 % 20,
    "Jahr": 2007 + ROWS % 3,
    "Month": ROWS // 5 + 1,
    "date": 20240101 + ROWS // 3,
    "Sample Number": ROWS * 7 % 20,
    "PlantNo": ROWS * 7 % 20,
    "subject#": ROWS // 4,
    "restarting": ROWS % 20 + 1,
    "filtered": np.cumsum(ROWS % 3 + 1),
}
MEASURED = {
    "age": 20 + ROWS,
    "sorted_height": 150 + ROWS * 2 // 3,
    "years_of_school": ROWS * 7 % 18,
    "income_per_year": 900 + ROWS * 7 % 60 * 800,
    "atomic number": ROWS * 7 % 30,
    "NO": ROWS * 7 % 30,
    "case": ROWS % 2,
    "acid": ROWS * 7 % 30,
    "thickness": 1980 + ROWS * 7 % 50,
}


def test_bookkeeping_is_set_aside_and_measurements_stay(read):
    frame = pd.DataFrame(BOOKKEEPING | MEASURED)
    assert read(frame).features == list(MEASURED)
    assert read(frame, features=list(BOOKKEEPING)).features == list(BOOKKEEPING)
    sorted_doses = FRAME[:10].assign(dose=[21, 22, 27, 33, 38, 44, 51, 59, 66, 78])
    assert "dose" in read(sorted_doses).features


@pytest.mark.parametrize("ending", ["csv.gz", "csv.bz2", "txt.xz", "zip"])
def test_packed_text(tmp_path, ending):
    path = tmp_path / f"t.{ending}"
    FRAME.to_csv(path, index=False)
    np.testing.assert_array_equal(read_table(path).values, FRAME)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="damaged"):
        read_table(path)


def test_a_packed_file_of_another_format_is_not_taken_for_a_table(tmp_path):
    FRAME.to_csv(tmp_path / "matrix.rds.gz", sep=" ")
    with pytest.raises(ValueError, match="packed table must be text"):
        read_table(tmp_path / "matrix.rds.gz")


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    pd.concat([FRAME] * 50).to_csv(tmp_path / "t.csv.gz")
    for module in ("sheet", "delimited"):
        monkeypatch.setattr(f"lpp_gplvm.data.tables.{module}.MAX_BYTES", 50_000)
    assert (tmp_path / "t.csv.gz").stat().st_size < 50_000
    with pytest.raises(ValueError, match="too many bytes"):
        read_table(tmp_path / "t.csv.gz")


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("header", ["a b c d e f", "Run 7, north\na,b,c,d,e,f"])
@pytest.mark.parametrize("known", [None, True])
def test_savetxt(tmp_path, delimiter, header, known):
    np.savetxt(tmp_path / "t.txt", FRAME, delimiter=delimiter, header=header, footer="the end")
    table = read_table(tmp_path / "t.txt", header=known)
    assert table.features == list(FRAME)
    np.testing.assert_array_equal(table.values, FRAME)


def test_rows_of_wavelengths_are_never_samples(read):
    axes = "nm,900,950,1010,1080,1160,1250\nper cm,11111,10526,9901,9259,8621,8000\n"
    text = axes + FRAME.rename(index="s{}".format).to_csv(header=False)
    with pytest.raises(ValueError, match="row 1 could be a header or data"):
        read(text)
    with pytest.raises(ValueError, match="row 2 could be more of the header"):
        read(text, header=True)
    table = read(text, header_rows=2)
    assert table.features[:2] == ["900", "950"]
    np.testing.assert_array_equal(table.values, FRAME)
    assert len(read(text, header_rows=1).values) == 61


def test_a_few_bands_below_their_names_are_no_sample(read):
    with pytest.raises(ValueError, match="row 2 could be more of the header"):
        read("blue,green,red\n480,560,655\n" + FRAME[list("abc")].to_csv(header=False, index=False))


def test_a_first_row_that_rises_by_chance_is_data(read):
    frame = FRAME.copy()
    frame.iloc[0] = np.sort(frame.iloc[0])
    np.testing.assert_array_equal(read(frame).values, frame)


@pytest.mark.parametrize(
    ("first", "name"), [(1990 + ROWS // 12, "x"), (1900 + ROWS, "year"), (FRAME["a"] + ROWS, "x")]
)
def test_a_short_header_is_refused_unless_the_first_column_names_rows(read, first, name):
    text = f"{name},b,c,d,e,f\n" + FRAME.set_axis(first).to_csv(header=False)
    with pytest.raises(ValueError, match="the header has 6 names for 7 columns"):
        read(text)
    np.testing.assert_array_equal(
        read(text, id_column="1", features=list("bc")).values, FRAME[["b", "c"]]
    )


def test_a_repeated_name_matters_only_among_features(read):
    frame = FRAME.set_axis(list("abcdee"), axis=1)
    np.testing.assert_array_equal(read(frame, drop=["5"]).values, FRAME.drop(columns="e"))
    assert read(frame, drop=["e"]).features == list("abcd")
    np.testing.assert_array_equal(read(frame, features=["e (2)"]).values, FRAME[["f"]])
    with pytest.raises(ValueError, match=r"could be 'e \(1\)' or 'e \(2\)'"):
        read(frame, label="e")


def test_among_bare_numbers_an_empty_row_keeps_its_place_but_an_empty_line_has_none(read):
    table = read("a,b\n1.5,2\n,\n\n3,0.5\nNA,NA\n7,1\n,\n")
    assert table.ids == ["1", "3", "5"] and table.measured.tolist() == [1, 0, 1, 0, 1]


def test_label_spellings(read):
    table = read(
        FRAME.assign(kind=["red wine", "red  wine", "Aa", "aa", "#N/A"] * 12), label="kind"
    )
    assert table.labels[:5] == ["red wine", "red wine", "Aa", "aa", ""]
    assert any(line.endswith("separate classes: 'Aa' and 'aa'") for line in table.describe())


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_on_request(tmp_path, state):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME[:5].to_excel(book, sheet_name="samples", index=False)
        FRAME.to_excel(book, sheet_name="lookup", index=False)
        book.sheets["lookup"].sheet_state = state
    assert len(read_table(tmp_path / "t.xlsx").values) == 5
    assert len(read_table(tmp_path / "t.xlsx", sheet="lookup").values) == 60


def test_parquet_columns_that_are_no_numbers(tmp_path):
    keys = [bytes([0x90, row % 10]) for row in ROWS]
    others = {"key": keys, "wait": pd.to_timedelta(ROWS % 7, "h"), "tags": [[1, 2]] * 60}
    FRAME.assign(**others).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert (table.features, list(table.set_aside)) == (list(FRAME), list(others))


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_genes_by_samples(tmp_path, ending):
    genes = FRAME.rename(index=lambda row: f"g{row % 59}").astype(object)
    genes.loc["kind"] = list("xyxyxy")
    genes.insert(0, "about", "a protein")
    genes.insert(1, "length", 1500)
    path = tmp_path / f"t.{ending}"
    getattr(genes.rename_axis("gene"), "to_csv" if ending == "csv" else "to_excel")(path)
    table = read_table(path, transpose=True, label="kind", drop=["length", "g1"])
    np.testing.assert_array_equal(table.values, FRAME.drop(index=1).T)
    assert (table.ids, table.labels) == (list(FRAME), list("xyxyxy"))
    assert table.features[:2] == ["g0 (1)", "g2"]


def test_transposed_spectra_arrays_and_errors(read, tmp_path):
    spectra = FRAME.set_axis(400.5 + ROWS).reset_index(names="nm")
    assert read(spectra, transpose=True).features[:2] == ["400.5", "401.5"]
    with pytest.raises(ValueError, match=r"column 3, row '400\.5': 'lost' is not a number"):
        read(spectra.to_csv(index=False).replace("-0.132", "lost"), transpose=True)
    np.save(tmp_path / "t.npy", FRAME)
    np.testing.assert_array_equal(read_table(tmp_path / "t.npy", transpose=True).values, FRAME.T)


def test_principal_components_are_known_by_their_values_or_names(read):
    scores = pd.DataFrame(PCA(20, random_state=0).fit_transform(datasets.load_digits().data))
    scores = scores.round(3).add_prefix("V")
    for part in (scores, scores.iloc[:, :3], scores.sample(300, random_state=0)):
        assert read(part).default_scale == "global"
    named = scores.iloc[:40, :3].set_axis(["PC_1", "PC_2", "PC_3"], axis=1)
    assert read(named).default_scale == "global"
    mixed = read(scores.assign(depth=np.sin(scores["V0"]) + 5))
    assert (mixed.components, mixed.default_scale) == (list(range(20)), "columns")
    assert read(FRAME * [1e5, 1e4, 1e3, 100, 10, 1]).components == []
