"""The file dialogs' name filter for tables."""

from ...base.text import tr

TABLE_PATTERNS = (
    "*.csv *.tsv *.txt *.data *.dat *.test *.tab *.xlsx *.xls *.ods "
    "*.arff *.libsvm *.svm *.mat *.npy *.npz *-ubyte *.gz"
)


def table_filter() -> str:
    return f"{tr('Tables')} ({TABLE_PATTERNS});;{tr('All files')} (*)"
