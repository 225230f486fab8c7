"""`playground predict > out.csv` gives a file that Excel reads."""

import sys

import pytest

from playground.ui.commands.main import main


@pytest.mark.parametrize(
    ("name", "earlier", "has_mark"), [("成绩", b"", True), ("score", b"", False), ("成绩", b"x\n", False)]
)
def test_only_a_new_file_with_more_than_ascii_gets_a_byte_order_mark(
    tmp_path, monkeypatch, name, earlier, has_mark
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(f"x,{name}\n0,0\n1,1.5\n2,4\n3,9\n", "utf-8")
    main(["train", "t.csv", "--target", name, "--task", "regression", "--epochs", "1", "--out", "t.nnp"])
    (out := tmp_path / "out.csv").write_bytes(earlier)
    with out.open("a") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        main(["predict", "t.nnp", "t.csv"])
    text = out.read_text("utf-8")
    assert name in text
    assert text.count("\ufeff") == text.startswith("\ufeff") == has_mark
