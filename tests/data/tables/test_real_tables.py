"""The faults that well-known teaching tables show, each with the right result. All values are made up."""

import csv
import io
import json
import runpy
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from playground.files.models import export_model
from playground.files.project_file import open_project
from playground.ui.commands.main import main

ROWS = 30
X = [round(row * 7 % 11 + row / 100, 2) for row in range(ROWS)]
Y = [round(2 * x + 1, 2) for x in X]
KINDS = ["low" if x < 5 else "high" for x in X]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name="t.csv", /, separator=",", encoding="utf-8", **columns):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([columns, *zip(*columns.values(), strict=True)])


@pytest.fixture
def run(capsys):
    def command(line, status=0):
        found = main(shlex.split(line))
        output = capsys.readouterr()
        assert found == status, output.err
        return output

    return command


@pytest.fixture
def train(run):
    def on(flags="", target="y", epochs=0, name="t.csv"):
        output = run(f"train {name} --target {target} --epochs {epochs} --out p.nnp {flags}")
        project = open_project("p.nnp")
        inputs = project.dataset.examples.inputs[:]
        return SimpleNamespace(**json.loads(output.out), err=output.err, project=project, values=inputs)

    return on


@pytest.fixture
def predict(run):
    def on(flags="", name="new.csv"):
        output = run(f"predict p.nnp {name} {flags}")
        return SimpleNamespace(rows=list(csv.reader(io.StringIO(output.out)))[1:], err=output.err)

    return on


def test_a_test_file_s_labels_are_matched_to_the_training_labels(train):
    write(x=X, y=KINDS)
    write("test.csv", x=[1, 9, 2], y=["low.", "HIGH.", " low"])
    result = train("--test test.csv", epochs=200)
    assert (result.task, result.test["error_rate"]) == ("binary", 0)


@pytest.mark.parametrize(("labels", "new"), [(KINDS, "medium"), ([0, 1] * 15, "2"), ([0, 1] * 15, "0.5")])
def test_a_test_file_cannot_add_a_class(run, labels, new):
    write(x=X, y=labels)
    write("test.csv", x=[1, 9], y=[labels[0], new])
    error = run("train t.csv --target y --test test.csv", 1).err
    assert f"Line 3 of the test file, column “y”: “{new}” is none of the classes" in error


def test_a_test_file_adds_no_input_and_its_new_values_are_reported(train):
    write(x=X, zone=["east", "west", ""] * 10, y=Y)
    write("test.csv", x=[1, 2], zone=["harbor", "EAST"], y=[3, 5])
    result = train("--test test.csv")
    assert result.inputs == ["x", "zone = east", "zone = west", "zone = ?"]
    assert result.values[-2:].tolist() == [[1, 0, 0, 1], [2, 1, 0, 0]]
    assert "“zone”, so these count as missing: harbor" in result.err


def test_a_short_table_trains_on_every_row_unless_a_share_is_asked_for(train):
    write(p=[0, 0, 1, 1], q=[0, 1, 0, 1], y=[0, 1, 1, 0])
    result = train(epochs=200)
    assert (result.train["error_rate"], hasattr(result, "validation")) == (0, False)
    assert len(train("--validation 0.25").project.dataset.rows["validation"]) == 1
    assert "validation" in train("--early-stopping").project.dataset.rows
    for rows, parts in ((19, 1), (20, 2)):
        write(x=X[:rows], y=Y[:rows])
        assert len(train().project.dataset.rows) == parts


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_the_split_keeps_the_shares_and_every_class_trains(train, seed, share):
    write(x=np.arange(106) / 7, y=["a"] * 60 + ["b"] * 40 + list("cdefgh"))
    dataset = train(f"--seed {seed} --validation {share}").project.dataset
    counts = dataset.examples.targets[dataset.rows["training"]].sum(axis=0)
    assert (counts >= 1).all()
    assert abs(counts[0] - 0.6 * counts[:2].sum()) <= 1


def test_gaps_are_filled_from_the_training_rows_and_counted(train, predict):
    write(x=["", "NA", "#DIV/0!", "-", "?", *X[5:]], z=Y, y=[*KINDS[:-1], ""])
    result = train()
    training = result.project.dataset.rows["training"]
    mean = np.mean([X[row] for row in training if row >= 5])
    assert (result.rows, result.dropped_rows, result.filled_cells) == (29, 1, 5)
    assert result.values[:5, 0] == pytest.approx([mean] * 5)
    assert "Left out for a missing target: 1 row (lines: 31)" in result.err
    write("new.csv", x=["", mean], z=[3, 3])
    found = predict()
    assert [float(row[1]) for row in found.rows] == pytest.approx([float(found.rows[1][1])] * 2)
    assert "Filled 1 cell" in found.err


def test_missing_drop_leaves_rows_out_and_the_project_keeps_that(train, predict):
    write(x=["", *X[1:]], zone=["a", "b", ""] * 10, y=Y)
    result = train("--missing drop")
    assert (result.rows, result.dropped_rows, result.filled_cells) == (19, 11, 0)
    write("new.csv", x=["", 1, 1], zone=["a", "new", "a"])
    assert [bool(row and row[0]) for row in predict().rows] == [False, False, True]


def test_in_a_category_missing_is_a_value_by_every_route(train, predict):
    write(x=X, pond=["big", "small", *["NA"] * 28], shed=["NA"] * 28 + ["wood", "tin"], y=Y)
    result = train(epochs=5)
    assert (result.rows, result.inputs[1:4]) == (30, ["pond = big", "pond = small", "pond = ?"])
    write("new.csv", x=[2, 2], pond=["", "lake"], shed=["tin", "tin"])
    expected = result.project.predict([[2, 0, 0, 1, 1, 0, 0]])[0, 0]
    assert [float(row[0]) for row in predict().rows] == pytest.approx([expected] * 2)
    assert result.project.predict([[2, *[np.nan] * 3, 1, 0, 0]])[0, 0] == pytest.approx(expected)
    export_model(result.project, "model.py")
    model = runpy.run_path("model.py")
    assert model["predict"](model["encode"]([2, None, "tin"])) == pytest.approx([expected])


def test_one_new_category_stops_no_prediction(train, predict):
    write(x=X, zone=["east", "west"] * 15, y=Y)
    train()
    write("new.csv", x=[1, 1, 1], zone=["east", "harbor", "west"])
    found = predict()
    assert len({row[0] for row in found.rows} - {""}) == 3
    assert "harbor" in found.err


def test_a_category_with_hundreds_of_values_pools_its_rare_ones(train, predict):
    cities = [f"big{n}" for n in range(100)] * 6 + [f"small{n}" for n in range(200)] * 2
    write(city=cities, y=np.arange(1000) / 7)
    result = train(epochs=1)
    assert sorted(result.inputs) == sorted([*(f"city = big{n}" for n in range(100)), "city = …"])
    assert result.values[:, -1].tolist() == [0] * 600 + [1] * 400
    assert "200 rarest values of “city”" in result.err
    write("new.csv", city=["small7", "small8"])
    found, expected = predict(), result.project.predict(result.values[-1:])[0]
    assert ([float(row[0]) for row in found.rows], found.err) == (pytest.approx([*expected] * 2), "")
    export_model(result.project, "model.py")
    model = runpy.run_path("model.py")
    assert model["predict"](model["encode"](["small7"])) == pytest.approx(expected)


IGNORED = {
    "id": ([70_411 + 47 * (row - (row == 3)) for row in range(ROWS)], "row numbers"),
    "row.names": ([row + (row > 4) for row in range(1, ROWS + 1)], "row numbers"),
    "PassengerId": (range(892, 892 + ROWS), "row numbers"),
    "Sl. No.": (range(1, ROWS + 1), "row numbers"),
    "": ([row + row // 5 for row in range(ROWS)], "row numbers"),
    ",,": (["", ",", "", ",,", ""] * 6, "empty"),
    "rare": (["x"] + [""] * 29, "nearly empty"),
    "site": (["A"] * ROWS, "constant"),
    "who": ([f"Name {chr(65 + row)}" for row in range(ROWS)], "free text"),
    "Comments": (["No blood sample.", "Nest lost.", "", "", ""] * 6, "remarks"),
    "seen": (["The nest was never seen full.", "", ""] * 10, "remarks"),
}


@pytest.mark.parametrize("name", IGNORED)
def test_an_ignored_column_is_named_with_its_reason(train, name):
    cells, reason = IGNORED[name]
    write("t.csv", ";", **{name: cells}, x=X, y=Y)
    result, name = train(), name or "column 1"
    assert (result.rows, result.inputs, result.ignored) == (ROWS, ["x"], {name: reason})
    assert f"Ignored ({reason}): {name}." in result.err


@pytest.mark.parametrize(
    ("name", "cells", "inputs"),
    [
        ("week", range(1, ROWS + 1), ["week"]),
        ("LIPID", [100 + 37 * row % 151 for row in range(ROWS)], ["LIPID"]),
        ("store_id", [1, 2, 3] * 10, ["store_id"]),
        ("build", ["1Deck", "2Deck", "1.5Top", "Split", "Split"] * 6, ["1.5Top", "1Deck", "2Deck", "Split"]),
        ("doors", [2, 3, 4, "5more", 2] * 6, ["2", "3", "4", "5more"]),
        ("drive", ["2WD", "4WD"] * 15, ["2WD", "4WD"]),
        ("gene", ["AA"] * 20 + ["Aa"] * 9 + ["aa"], ["AA", "Aa", "aa"]),
        ("letter", ["A", "a", "B", "b", "b"] * 6, ["A", "a", "B", "b"]),
        ("sex", ["Male"] * 15 + ["male"] + ["Female"] * 14, ["Female", "Male"]),
        ("sex", ["M"] * 15 + ["m"] + ["F"] * 14, ["F", "M"]),
        ("ticked", [1, "", ""] * 10, ["1", "?"]),
        ("note", ["C", "D", "E"] * 10, ["C", "D", "E"]),
        ("sign", ["+", "-"] * 15, ["+", "-"]),
        ("tag", ["#1 seed", "#2 seed", "none"] * 10, ["#1 seed", "#2 seed", "none"]),
        ("tag", ["% high", "// low"] * 15, ["% high", "// low"]),
    ],
)
def test_a_real_input_stays_with_all_its_rows_and_values(train, name, cells, inputs):
    write(**{name: cells}, x=X, y=Y)
    result = train()
    assert (result.rows, result.ignored, result.skipped_lines) == (ROWS, {}, {})
    assert [each.removeprefix(f"{name} = ") for each in result.inputs] == [*inputs, "x"]


@pytest.mark.parametrize(
    ("written", "scale"), [("${:,.2f}", 1000), ("{:.0f}%", 100), ("{:.2f} kg", 1), ("{:.2f} €", 1)]
)
def test_numbers_with_one_unit_are_numbers_in_every_file(train, predict, written, scale):
    write(x=[written.format(scale * x) for x in X], y=Y)
    result, numbers = train(), np.array(X) * (1 if "%" in written else scale)
    assert result.values[:, 0] == pytest.approx(numbers, rel=1e-12)
    write("new.csv", x=[written.format(scale * X[1])], z=[0.5])
    assert float(predict().rows[0][0]) == pytest.approx(result.project.predict([[numbers[1]]])[0, 0])


PERCENTAGES = [f"{55 + row}%" for row in range(ROWS)]


@pytest.mark.parametrize(
    ("trained", "new", "numbers"),
    [
        (PERCENTAGES, [0.9, 0.05, 1.2], [0.9, 0.05, 1.2]),
        (PERCENTAGES, ["90%", 0.8, "600%"], [0.9, 0.8, 6]),
        ([x / 11 for x in X], ["90%", "0.5%"], [0.9, 0.005]),
        ([x / 4 for x in X], ["90%", "250%"], [0.9, 2.5]),
        ([f"{x} kg" for x in X], ["5 kg", 7], [5, 7]),
        (PERCENTAGES, [0.9, "NA"], [0.9, np.nan]),
    ],
)
def test_a_second_file_may_leave_out_or_add_the_unit_where_the_meaning_is_clear(
    train, predict, trained, new, numbers
):
    write(x=trained, y=Y)
    project = train().project
    write("new.csv", x=new, z=new)
    answers = [float(row[0]) for row in predict().rows]
    assert answers == pytest.approx(project.predict(np.array(numbers)[:, None])[:, 0])


@pytest.mark.parametrize(
    ("trained", "new", "cause"),
    [
        (PERCENTAGES, [90, 60], "Line 2 of “new.csv”, column “x”: 90 would mean 9000%"),
        (PERCENTAGES, ["90%", 0.8, 5], "Line 4 of “new.csv”, column “x”: 5 would mean 500%"),
        ([f"{x / 2}%" for x in X], [0.03, 0.8], "0.8 would mean 80%"),
        (range(55, 55 + ROWS), ["90%", "60%"], "plain numbers up to 84"),
        ([f"{x} kg" for x in X], ["5 kg", "7 lb"], "“7 lb” is not a number"),
    ],
)
def test_a_second_file_in_another_scale_is_refused(train, run, trained, new, cause):
    write(x=trained, y=Y)
    train("--use x")
    write("new.csv", x=new, y=[1] * len(new))
    assert cause in run("predict p.nnp new.csv", 1).err
    assert cause in run("train t.csv --target y --use x --test new.csv", 1).err


def test_na_is_a_class_among_codes_like_it_and_is_never_lost_in_silence(train):
    write(x=X, y=["EU", "NA", "AS"] * 10)
    write("test.csv", x=[1], y=["NA"])
    assert train("--test test.csv").project.dataset.examples.class_names == ("AS", "EU", "NA")
    assert train("--na missing").task == "binary"
    write(x=X, y=["EMEA", "NA", "APAC"] * 10)
    result = train()
    assert (result.task, result.dropped_rows) == ("binary", 10)
    assert "If it is a label, add --na label" in result.err
    assert train("--na label").task == "multiclass"


@pytest.mark.parametrize("names", [("400", "450", "550"), ("2019", "2020"), ("0", "1", "2")])
def test_numbers_can_name_the_columns(train, predict, names):
    columns = {name: np.roll(X, shift) / 20 + 0.001 for shift, name in enumerate(names)}
    write(**columns, grade=KINDS)
    result = train(target=len(names) + 1)
    assert (result.rows, result.task, result.inputs) == (ROWS, "binary", list(names))
    write("new.csv", **{name: [0.5] for name in names})
    assert len(predict().rows) == 1


def test_every_skipped_line_is_accounted_for(train):
    rows = [f"{kind},{x},{y}" for kind, x, y in zip(KINDS, X, Y, strict=True)]
    header, totals = "kind,x,y", f"Total,{sum(X):.1f},{sum(Y):.1f}"
    lines = [
        "A survey",
        "",
        header,
        "-,cm,kg",
        *rows[:9],
        "# checked",
        header,
        *rows[9:],
        totals,
        "Source: us,,",
    ]
    Path("t.csv").write_text("\n".join(lines))
    result = train()
    assert (result.rows, result.dropped_rows, result.inputs) == (ROWS, 0, ["kind = high", "kind = low", "x"])
    reasons = {"1": "title", "4": "units or a rule", "14": "comment", "15": "repeated header"}
    assert result.skipped_lines == reasons | {"37": "totals", "38": "note"}
    assert "1 (title); 4 (units or a rule); 14 (comment)" in result.err


@pytest.mark.parametrize("padding", ["", ",,"])
def test_sections_with_a_title_and_a_header_each_are_one_table(train, padding):
    rows = [f"{x},{y},{kind}   " for x, y, kind in zip(X, Y, KINDS, strict=True)]
    header = "x, z,y  "
    lines = [f"North{padding}", header, *rows[:15], padding, f"West region{padding}", header, *rows[15:]]
    Path("t.csv").write_text("\n".join(lines))
    result = train()
    assert (result.task, result.values.tolist()) == ("binary", np.column_stack([X, Y]).tolist())
    assert result.skipped_lines == {"1": "title", "19": "note", "20": "repeated header"}


@pytest.mark.parametrize("gap", [[], [""]])
def test_a_header_may_leave_out_the_class_in_front(train, gap):
    rows = [f"{kind},{x},9,{y}" for x, y, kind in zip(X, Y, KINDS, strict=True)]
    Path("t.csv").write_text("\n".join([";;; Edited by hand", "", "ROW,COUNT,HUE", *gap, *rows]))
    result = train("--test t.csv", target=1)
    assert (result.rows, result.inputs, result.ignored) == (ROWS, ["ROW", "HUE"], {"COUNT": "constant"})
    assert result.values[ROWS:].tolist() == np.column_stack([X, Y]).tolist()


@pytest.mark.parametrize(
    "row",
    [
        lambda n: f"{X[n]}\t" + "\t" * (n % 7 == 3) + f"{Y[n]}\t{n % 3}",
        lambda n: f'{X[n]:<8}{Y[n]:<8}{n % 3}.\t"car {chr(65 + n)} (sw)"',
        lambda n: f"{X[n]},\t{Y[n]} ,{n % 3}\t",
    ],
    ids=["doubled tabs", "spaces and a quoted name", "stray tabs"],
)
def test_cells_aligned_by_hand(train, row):
    Path("t.csv").write_text("\n".join(map(row, range(ROWS))))
    result = train(target=3)
    assert (result.task, result.values.tolist()) == ("multiclass", np.column_stack([X, Y]).tolist())


@pytest.mark.parametrize("units", [",$,-", "-,kPa,kPa", ",ppm,mS/cm"])
def test_a_row_of_units_does_not_replace_the_names(train, units):
    rows = [f"{kind},{x},{y}" for x, y, kind in zip(X, Y, KINDS, strict=True)]
    Path("t.csv").write_text("\n".join(["kind,x,y", units, *rows]))
    result = train()
    assert (result.rows, result.inputs[-1], result.skipped_lines) == (ROWS, "x", {"2": "units or a rule"})


def test_a_stray_full_stop_makes_no_class_and_brackets_make_a_minus(train):
    write(x=["(1,200.5)", *X[1:]], y=[f"{KINDS[0]}.", *KINDS[1:]])
    result = train()
    assert (result.task, result.values[:, 0].tolist()) == ("binary", [-1200.5, *X[1:]])


def test_a_last_row_called_total_is_data_unless_it_adds_up(train):
    write(brand=["Aral", "Esso"] * 14 + ["Aral", "Total"], x=X, y=Y)
    assert train().rows == ROWS


def test_a_time_is_an_input_in_days_and_a_new_file_counts_from_the_same_moment(train, predict):
    write(when=[f"2021-03-{4 + row // 4:02} {6 * (row % 4):02}:00:00" for row in range(ROWS)], y=Y)
    result = train()
    assert (result.inputs, result.values[:, 0].tolist()) == (["when"], [row / 4 for row in range(ROWS)])
    write("new.csv", when=["March 14, 2021", "14/03/2021 00:00"])
    expected = result.project.predict([[10]])[0, 0]
    assert [float(row[0]) for row in predict().rows] == pytest.approx([expected] * 2)
    export_model(result.project, "model.npz")
    assert np.load("model.npz")["time_origins"].tolist() == [["when", "2021-03-04"]]


def test_an_order_of_day_and_month_is_asked_for_and_then_holds_for_new_files(run, train, predict):
    write(day=[f"{1 + row % 3:02}/{1 + row // 3:02}/2024" for row in range(ROWS)], x=X, y=Y)
    error = run("train t.csv --target y", 1).err
    assert all(part in error for part in ("“day”", "day or the month first?", "--date-order"))
    assert train("--ignore day").inputs == ["x"]
    assert train("--date-order mdy").values[:4, 0].tolist() == [0, 31, 60, 1]
    result = train("--date-order dmy")
    assert result.values[:4, 0].tolist() == [0, 1, 2, 31]
    write("new.csv", day=["03/02/2024"], x=[1])
    assert float(predict().rows[0][0]) == pytest.approx(result.project.predict([[33, 1]])[0, 0])


@pytest.mark.parametrize(("name", "encoding"), [("Temp °C", "cp1252"), ("año", "cp1252"), ("温度", "gbk")])
def test_names_in_older_encodings(train, name, encoding):
    write(encoding=encoding, **{name: X}, y=Y)
    assert train().inputs == [name]


def test_the_user_chooses_between_two_readings_and_new_files_follow(run, train, predict):
    write(encoding="gbk", 压强=X, y=Y)
    assert "压强".encode("gbk").decode() == "ѹǿ"
    assert "--encoding" in run("train t.csv --target 压强", 1).err
    assert train("--encoding gbk --test t.csv").inputs == ["压强"]
    for encoding in ("gbk", "utf-8-sig"):
        write("new.csv", encoding=encoding, 压强=[1.5], z=[2])
        assert len(predict().rows) == 1
    assert "no encoding “klingon”" in run("train t.csv --target y --encoding klingon", 1).err


def test_a_doubtful_decimal_mark_is_read_as_in_the_training_file(train, predict):
    write("t.csv", ";", x=[str(x).replace(".", ",") for x in X], y=range(ROWS, 0, -1))
    result = train()
    write("new.csv", ";", x=["1,250"], z=[1])
    assert float(predict().rows[0][0]) == pytest.approx(result.project.predict([[1.25]])[0, 0])


def test_the_command_line_sets_what_the_preview_sets(run, train, predict):
    write(id=range(ROWS), gear=[3, 4, 5] * 10, x=["oops", *X[1:]], who=[f"P{n}" for n in range(ROWS)], y=Y)
    error = run("train t.csv --target y", 1).err
    assert "“oops” is not a number. See --words-as-missing, --category, --number, --use, --ignore." in error
    result = train("--use id --category gear --words-as-missing --keep-ignored")
    assert (result.inputs, result.filled_cells) == (["id", "gear = 3", "gear = 4", "gear = 5", "x"], 1)
    assert "P7" in result.project.experiment.data.source.columns[3].words
    assert len(predict(name="t.csv").rows) == ROWS
    Path("t.csv").write_text("1;2\n3;1,250\n4;7\n")
    assert "--decimal" in run("train t.csv --target 2", 1).err
    result = train("--header yes --decimal comma --separator semicolon --task regression", target=2)
    assert result.project.dataset.examples.targets.tolist() == [[1.25], [7]]


def test_predict_names_only_its_own_flags(run, train):
    write(x=X, y=Y)
    train()
    write("new.csv", x=[1, "oops"], z=[1, 2])
    assert run("predict p.nnp new.csv", 1).err.endswith("is not a number. See --words-as-missing.\n")
    assert len(run("predict p.nnp new.csv --words-as-missing").out.split()) == 3
