import csv
import io
import json
import random
import re
import zipfile

import pytest
from homework_student import hand_in, read_file, student_of

from playground.ui.commands.main import main
from playground.ui.shell.homework.wording import outcome_words

SECRET = "8675309421"


def run(capsys, *arguments, status=0):
    assert main([str(each) for each in arguments]) == status
    return capsys.readouterr()


def set_for(capsys, folder, names, *flags):
    (folder / "roster.csv").write_text("\n".join(["student", *names]), "utf-8")
    run(capsys, "homework", folder / "roster.csv", "--out", folder / "hw", "--seed", SECRET, *flags)
    return sorted((folder / "hw" / "students").glob("*.nnp"))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.slow
def test_from_a_roster_to_marks(qapp, tmp_path, capsys):
    first, second = set_for(capsys, tmp_path, ["007", "=1+1"], "--sizes", "1-1-1")
    folder = tmp_path / "hw"
    assert sorted(path.name for path in folder.glob("s*/*")) == sorted(
        stem + end for stem in ("01-007", "02-1-1") for end in (".nnp", ".pdf", "-solution.pdf")
    )
    key = rows_of((folder / "key.csv").read_text("utf-8-sig"))
    assert list(key[0]) == ["student", "question", "answer", "tolerance"]
    own = {row["question"]: float(row["answer"]) for row in key if row["student"] == "007"}
    assert own == pytest.approx({q: float(a) for q, a in student_of(first).answers.items()}, abs=1e-3)

    assert set(read_file(first)) == {"format", "version", "plan", "sheet", "answers"}
    assert (zipfile.ZipFile(first).namelist(), read_file(first)["answers"]) == (["project.json"], {})
    given = json.dumps(read_file(first)).encode() + first.with_suffix(".pdf").read_bytes()
    assert not [each for each in ("ascii", "utf-16-be") if SECRET.encode(each) in given]

    assert run(capsys, "grade", folder, folder / "key.csv").out == (
        "student,score,out_of,slips\n007,14,14,\n'=1+1,14,14,\n"
    )
    returned = hand_in(second, tmp_path / "back.nnp", {"net1.1": "bias"})
    out, err = run(capsys, "grade", folder, returned, "--details", tmp_path / "details.csv")
    assert out.splitlines()[1:] == ["007,,14,not marked: missing", "'=1+1,13,14,missing bias (net1.1)"]
    assert "Missing: there are no answers from “007”" in err
    assert "missing bias: students 1, marks lost 1" in err
    verdicts = [row["verdict"] for row in rows_of((tmp_path / "details.csv").read_text("utf-8-sig"))]
    assert verdicts[:2] == ["missing bias", "right given an earlier slip"]

    for words, line in {
        "never written over": ["homework", tmp_path / "roster.csv", "--out", folder],
        "would replace “key.csv”": ["grade", folder, returned, "--out", folder / "key.csv"],
        "No student could be marked": ["grade", folder, folder / "answers.csv"],
    }.items():
        assert words in run(capsys, *line, status=1).err
    for line in (["plot", "error", tmp_path / "e.png"], ["export", tmp_path / "m.py"], ["predict", "t.csv"]):
        assert "answer sheet for homework" in run(capsys, line[0], first, *line[1:], status=1).err
    run(capsys, first, "--screenshot", tmp_path / "sheet.png")
    assert (tmp_path / "sheet.png").read_bytes().startswith(b"\x89PNG")


def a_later_slip(sheet, slips, chance):
    """A known one that does not undo the earlier ones, as a second wrong sign would."""
    student, right = student_of(sheet, slips), student_of(sheet).answers
    later = list(right)[max(map(list(right).index, slips), default=-1) + 1 :]
    found = [
        (question, slip)
        for question, slip in student.clear_slips()
        if question in later
        and slip != "wrong"
        and abs(student.options[question][slip] - float(right[question])) > 0.003
    ]
    return dict(chance.sample(found, bool(found)))


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "flags",
    ["", "--form matrices --sizes 2-2-2 --activation logistic --loss logistic-squared --letters nndl"],
)
def test_sixty_students_are_marked_with_just_their_slips(qapp, tmp_path, capsys, flags):
    sheets = set_for(capsys, tmp_path, [f"Student {n % 55}" for n in range(60)], *flags.split())
    assert len({json.dumps(read_file(each)["sheet"]["givens"]) for each in sheets}) == 60
    (back := tmp_path / "back").mkdir()
    chance, made, table = random.Random(1), [], [["student", "question", "answer"]]
    for number, sheet in enumerate(sheets):
        slips = {}
        for _ in range(number % 3):
            slips |= a_later_slip(sheet, slips, chance)
        made.append({question: outcome_words(slip) for question, slip in slips.items()})
        if number % 2:
            hand_in(sheet, back / f"{number}.nnp", slips)
        else:
            name = read_file(sheet)["sheet"]["student"]
            table += [[name, *pair] for pair in student_of(sheet, slips).answers.items()]
    (back / "paper.csv").write_text("\n".join(map(",".join, table)), "utf-8")
    marks = rows_of(run(capsys, "grade", tmp_path / "hw", back).out)
    found = [
        {
            q: slip
            for slip, places in re.findall(r"(?:; )?(.+?) \((.+?)\)", row["slips"])
            for q in places.split()
        }
        for row in marks
    ]
    assert found == made
    assert [int(row["out_of"]) - int(row["score"]) for row in marks] == list(map(len, made))
    assert sum(map(len, made)) > 50
