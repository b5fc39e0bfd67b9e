"""Kills, damage and full disks never leave a result that looks complete."""

import os
import signal
import socket

import pandas as pd
import psutil

from lpp_gplvm.steps.provenance import file_hash

CRAMPED = """
import resource
from sklearn.decomposition import PCA

class Cramped(PCA):
    def fit_transform(self, X, y=None):
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
        return super().fit_transform(X)
"""


def read_until(process, text):
    assert any(text in line for line in process.stdout)


def test_a_killed_run_resumes_and_a_second_folder_is_not_disturbed(finished):
    """Both must also end where the first, uninterrupted run did."""
    target, config = "killed/tables/own/scores.csv", {"output": "killed"}
    beside = finished.start(
        "beside/tables/own/scores.csv", config={"output": "beside"}, name="b.yaml"
    )
    process = finished.start(target, config=config)
    read_until(process, "localrule train:")
    # Stopped, it still holds its folder.
    process.send_signal(signal.SIGSTOP)
    refusal = finished.run(target, config=config, succeeds=False)
    jobs = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    psutil.wait_procs(jobs, timeout=30)
    assert "Another run is writing to killed" in refusal

    split = finished.folder / "killed/runs/wine/seed0/split.npz"
    made = split.stat().st_mtime_ns
    finished.run(target, config=config)
    assert split.stat().st_mtime_ns == made
    said = beside.communicate()[0]
    assert beside.returncode == 0, said
    for name in ("killed", "beside"):
        scores = finished.scores(output=finished.folder / name)
        pd.testing.assert_frame_equal(scores, finished.scores(), check_exact=True)


def test_a_damaged_table_is_refused_and_remade_once_deleted(finished):
    scores, expected = finished.output / "tables/own/scores.csv", finished.scores()
    scores.write_text("".join(scores.read_text().splitlines(keepends=True)[:-9]))
    said = finished.run("own", succeeds=False)
    assert "scores.csv is damaged or was edited: delete it and run again" in said
    assert not (finished.output / "tables/own/summary.csv").exists()
    scores.unlink()
    finished.run("own")
    pd.testing.assert_frame_equal(finished.scores(), expected)


def test_a_write_that_runs_out_of_room_leaves_nothing(finished):
    (finished.folder / "cramped.py").write_text(CRAMPED)
    config = {"methods": {"cramped": {"estimator": "cramped.Cramped"}}}
    folder = finished.output / "runs/wine/seed0/cramped"
    said = finished.run(
        f"{folder.relative_to(finished.folder)}/map.npz", config=config, succeeds=False
    )
    assert "Error in train_other: [Errno 27] File too large" in said
    assert not list(folder.glob("*"))


def test_without_mirror_or_network_one_line_says_what_to_do(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        said = project.run(
            f"{project.output.name}/data/frey.npz",
            config={"download": {"attempts": 1, "addresses": {"frey": address}}},
            environment={"LPP_GPLVM_MIRROR": "", "no_proxy": "127.0.0.1"},
            succeeds=False,
        )
    ending = "\n".join(said.splitlines()[-8:])
    assert f"Error in download: cannot get frey_rawface.mat from {address}/" in ending
    assert "Traceback" not in said
    assert not list(project.output.rglob("*.mat"))


def test_a_misspelt_key_gets_one_line(project):
    said = project.run("own", config={"sedes": [1]}, succeeds=False)
    assert "the key 'sedes' is unknown; did you mean 'seeds'?" in said
    assert "Traceback" not in said


def test_a_misspelt_parameter_stops_the_planning(project):
    config = {"methods": {"pca": {"params": {"witen": True}}}}
    said = project.run("own", "--dry-run", config=config, succeeds=False)
    assert "methods.pca: sklearn.decomposition.PCA has no parameter 'witen'" in said
    assert "Traceback" not in said


def test_without_the_open_suites_tables_everything_else_is_planned(project):
    bare = {"LPP_GPLVM_MIRROR": ""}
    said = project.run("everything", "--dry-run", "--quiet", "rules", environment=bare)
    assert "Left out for lack of the open suite's tables: open_suite," in said
    assert "train_shapes_umap" in said and "train_open_suite" not in said
    said = project.run("open_suite", "--dry-run", environment=bare, succeeds=False)
    assert "No mirror folder has satellite.csv.gz" in said


def test_a_result_records_how_it_was_made(finished):
    record = finished.provenance("runs/wine/seed0/lpp_gplvm/map.npz")
    split = finished.output / "runs/wine/seed0/split.npz"
    assert record["inputs"] == {"../split.npz": file_hash(split)}
    assert record["settings"]["arguments"] == {"max_iter": 20}
    assert record["threads"] == 1
    assert {"python", "numpy", "scipy", "numba", "sklearn"} <= set(record["libraries"])
    fits = pd.read_csv(finished.output / "tables/own/fits.csv", index_col="method")
    assert fits.loc["lpp_gplvm", "code"] == record["code"] != fits.loc["pca", "code"]


def test_users_text_arrives_intact_and_harmless(finished):
    labels = pd.read_csv(finished.output / "tables/own/maps-wine.csv")["label"]
    assert set(labels) == {"'=1+1", "$a_b\\", "NA ά"}
    assert r"50\% \$wine\_\{" in (finished.output / "tables/own/summary.tex").read_text()
