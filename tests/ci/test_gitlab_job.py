"""Runs the script of ci/gitlab.yml as a runner does: its lines in one shell."""

import json
import os
import subprocess

import pytest
import yaml
from forge import TOKEN
from support import PROJECT

JOB = yaml.safe_load((PROJECT / "ci/gitlab.yml").read_text())["sdp"]


@pytest.fixture
def pipeline(tmp_path, bash, quick_python, forge):
    project = tmp_path / "my project"
    project.mkdir()

    def run(**variables):
        env = os.environ | {
            "PATH": f"{quick_python}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(tmp_path),
            "GITLAB_CI": "true",
            "CI_PROJECT_DIR": str(project),
            "CI_PROJECT_ID": "1",
            "CI_DEFAULT_BRANCH": "main",
            "CI_REPOSITORY_URL": forge.url.replace("//", f"//gitlab:{TOKEN}@") + "/team/app",
            "SDP_PACKAGE": str(PROJECT),
        }
        script = "\n".join(JOB["script"])
        return subprocess.run(
            [*bash, script], cwd=project, env=env | variables, capture_output=True, text=True
        )

    run.project = project
    run.report = lambda: json.loads((project / JOB["artifacts"]["reports"]["codequality"]).read_text())
    return run


def merge_request(upstream, target):
    return {
        "CI_COMMIT_SHA": upstream.head,
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": upstream.fork,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
    }


def test_a_merge_request_supplies_no_code_cache_or_settings(pipeline, upstream):
    upstream.repo.git(
        "clone", "-q", "--depth=1", "-b", "feature", upstream.repo.path.as_uri(), pipeline.project
    )
    done = pipeline(**merge_request(upstream, "strict"))
    assert done.returncode == 1, done.stderr
    (entry,) = pipeline.report()
    assert (entry["severity"], entry["location"]) == ("blocker", {"path": "app.py", "lines": {"begin": 2}})
    assert os.listdir(pipeline.project / JOB["cache"]["paths"][0]) == ["cache.sqlite"]
    assert TOKEN not in done.stdout + done.stderr


def test_a_restored_cache_is_kept_and_options_are_passed(pipeline, upstream):
    cache = pipeline.project / JOB["cache"]["paths"][0]
    cache.mkdir()
    (cache / "restored").touch()
    done = pipeline(CI_COMMIT_SHA=upstream.pushed, CI_COMMIT_BRANCH="pushed", SDP_OPTIONS="--fail-over 0")
    assert done.returncode == 1 and "over the limit" in done.stderr, done.stderr
    assert [entry["severity"] for entry in pipeline.report()] == ["minor"]
    assert sorted(os.listdir(cache)) == ["cache.sqlite", "restored"]


def test_a_forks_merge_request_passes_when_advisory(pipeline, upstream):
    done = pipeline(**merge_request(upstream, "only-upstream") | {"CI_MERGE_REQUEST_PROJECT_ID": "2"})
    assert done.returncode == 0, done.stderr
    assert [entry["check_name"] for entry in pipeline.report()] == ["complexity"]


def test_a_missing_package_setting_is_named(pipeline):
    done = pipeline(SDP_PACKAGE="")
    assert done.returncode and "SDP_PACKAGE" in done.stderr
