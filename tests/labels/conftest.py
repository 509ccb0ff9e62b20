import pytest
from label_support import FILES
from support import Repo

from sdp_hook.parallel import stop_workers


@pytest.fixture(scope="module", autouse=True)
def no_workers_left():
    yield
    stop_workers()


@pytest.fixture
def imported(tmp_path):
    """A fresh import: one commit, so no history to learn from."""
    repo = Repo(tmp_path / "imported")
    repo.commit("Import", FILES)
    return repo


@pytest.fixture
def aged(tmp_path):
    """Three years in which three files keep being fixed."""
    repo = Repo(tmp_path / "aged")
    repo.commit("Import", FILES)
    for month in range(54):
        path = ("core/m23.py", "core/m21.py", "net/m20.py")[month % 3]
        repo.commit(
            "Fix crash on empty input", {path: FILES[path].replace("+ 1\n", f"+ {month + 2}\n", 1)}, 21
        )
    return repo
