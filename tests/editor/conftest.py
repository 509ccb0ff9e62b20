import pytest
from lsp_client import Editor
from project import copy_of, make_project


@pytest.fixture(scope="session")
def scanned_project(tmp_path_factory, isolated_environment):
    repo = make_project(tmp_path_factory.mktemp("editor") / "project")
    assert repo.sdp("scan").returncode == 0
    return repo


@pytest.fixture
def project(scanned_project, tmp_path):
    return copy_of(scanned_project, tmp_path / "prøject one")


@pytest.fixture
def start_editor(tmp_path):
    editors = []

    def start(*folders, **options):
        editors.append(Editor(folders, tmp_path / f"server-{len(editors)}.log", **options))
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()
