"""What pyproject.toml lets pip install. `.ci/versions` runs all tests at both ends of that range."""

import tomllib
from pathlib import Path

import openpyxl
import pytest
from packaging.requirements import Requirement

from playground.data.tables.reading import read_table

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = [Requirement(line) for line in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]]
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]


def required_on(python, system="linux"):
    environment = {"python_version": python, "python_full_version": f"{python}.0", "sys_platform": system}
    applying = [each for each in DECLARED if each.marker is None or each.marker.evaluate(environment)]
    versions = {each.name: each.specifier for each in applying}
    assert len(versions) == len(applying), "Two lines for one package apply to the same Python."
    return versions


def test_python_3_15_may_install_a_pyside_that_supports_it():
    assert "6.12.1" in required_on("3.15")["PySide6-Essentials"]


def test_python_3_11_avoids_the_pyside_releases_that_crash_on_it():
    allowed = required_on("3.11")["PySide6-Essentials"]
    assert list(allowed.filter(["6.11.3", "6.12.0", "6.12.1"])) == ["6.11.3"]


@pytest.mark.parametrize(("system", "oldest"), [("linux", "2.1.0"), ("win32", "2.1.0"), ("darwin", "2.4.0")])
def test_a_mac_gets_a_numpy_that_does_not_warn_falsely(system, oldest):
    assert next(required_on("3.11", system)["numpy"].filter(["2.0.0", "2.1.0", "2.3.3", "2.4.0"])) == oldest


def test_every_python_gets_every_package_but_for_two_that_only_tests_use_on_3_15():
    names = {each.name for each in DECLARED}
    missing = [(python, name) for python in PYTHONS for name in names - required_on(python).keys()]
    assert sorted(missing) == [("3.15", "onnxruntime"), ("3.15", "pandas")]


def test_every_requirement_has_a_minimum_version():
    assert [each.name for each in DECLARED if ">=" not in {bound.operator for bound in each.specifier}] == []


@pytest.mark.parametrize(
    ("name", "too_old", "enough"),
    [
        ("msgspec", "0.20.0", "0.21.0"),  # DecodeError becomes a ValueError.
        ("python-calamine", "0.10.0", "0.11.0"),  # It reads the error values of the test below.
        ("superqt", "0.7.0", "0.7.1"),  # QFlowLayout arrives.
    ],
)
def test_a_version_that_lacks_what_the_app_uses_is_not_allowed(name, too_old, enough):
    assert list(required_on("3.11")[name].filter([too_old, enough])) == [enough]


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!"])
def test_the_installed_calamine_reads_a_workbook_with_one_of_excel_s_newer_errors(tmp_path, error):
    book = openpyxl.Workbook()
    for row in ["x", "y"], [1, 2], [3, error], [5, 6]:
        book.active.append(row)
    book.active["B3"].data_type = "e"
    book.save(tmp_path / "book.xlsx")
    x, y = read_table(tmp_path / "book.xlsx").table.columns
    assert list(x.numbers) == [1, 3, 5]
    assert list(y.numbers) == pytest.approx([2, float("nan"), 6], nan_ok=True)
