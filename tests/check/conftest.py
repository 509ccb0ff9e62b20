import shutil

import pytest
from change_samples import grow
from support import Repo


@pytest.fixture(scope="session")
def grown(tmp_path_factory, isolated_environment):
    repo = Repo(tmp_path_factory.mktemp("grown"))
    repo.fixes = grow(repo)
    repo.json("check")  # the model is fitted once, and copied with the cache
    return repo


@pytest.fixture
def project(grown, tmp_path):
    shutil.copytree(grown.path, tmp_path / "project")
    repo = Repo(tmp_path / "project")
    repo.now, repo.fixes = grown.now, grown.fixes
    return repo
