"""Write the open suite's eight tables as CSV, from the R packages mlbench and kernlab.

python workflow/open_suite.py R_LIBRARY FOLDER
"""

import sys
from pathlib import Path

import rdata

# Each table's R file, its column of labels, and any column that is not a measurement.
TABLES = {
    "satellite": ("mlbench/data/Satellite", "classes"),
    "vehicle": ("mlbench/data/Vehicle", "Class"),
    "letters": ("mlbench/data/LetterRecognition", "lettr"),
    "dna": ("mlbench/data/DNA", "Class"),
    "vowel": ("mlbench/data/Vowel", "Class", "V1"),
    "sonar": ("mlbench/data/Sonar", "Class"),
    "spam": ("kernlab/data/spam", "type"),
    "musk": ("kernlab/data/musk", "Class"),
}

library, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
for name, (file, label, *others) in TABLES.items():
    (frame,) = rdata.read_rda(library / f"{file}.rda", default_encoding="utf-8").values()
    table = frame.set_index(label).drop(columns=others).astype(float)
    table.to_csv(folder / f"{name}.csv.gz", index_label="label")
