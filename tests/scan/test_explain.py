import math

import pytest
from project import module


def test_factors_add_up_to_the_distance_from_the_average_file(trained):
    def log_odds(file):
        return math.log(file["risk"] / (1 - file["risk"]))

    files = trained.json("scan")["files"]
    report = trained.json("explain", "src/parser.py")
    distance = log_odds(report) - sum(map(log_odds, files)) / len(files)
    assert sum(factor["log_odds"] for factor in report["factors"]) == pytest.approx(distance, abs=1e-3)
    assert (report["rank"], report["of"], {f["name"] for f in report["factors"][:2]}) == (
        1,
        24,
        {"past fixes", "recent change"},
    )
    assert len(report["trend"]) == 5 and report["trend"][-1]["risk"] == pytest.approx(report["risk"])


def test_a_line_lists_the_fixes_to_its_function(trained):
    fixes = trained.git("log", "--format=%H", "--grep=^Fix", "src/parser.py").split()
    assert [fix["sha"] for fix in trained.json("explain", "src/parser.py:30")["fixes"]] == fixes
    assert trained.json("explain", "src/parser.py:2")["fixes"] == []


def test_companions_and_subjects_that_stay_text(project):
    for number in range(5):
        files = {"src/part20.py": module("part20", [number + 1] * 6), "docs/part20.md": str(number)}
        project.commit("Fix crash \x1b[2J[bold]:smile:", files, days=0.01)
    assert project.json("explain", "src/part20.py")["changes_with"] == [
        {"path": "docs/part20.md", "times": 5, "of": 6}
    ]
    shown = project.sdp("explain", "src/part20.py").stdout
    assert r"\x1b[2J[bold]:smile:" in shown and "5 of its 5 fixes changed no test file" in shown


@pytest.mark.parametrize(("place", "words"), [("src", "is a folder"), ("src/parser.py:999", "no line 999")])
def test_bad_places(trained, place, words):
    done = trained.sdp("explain", place)
    assert done.returncode == 2 and words in done.stderr
