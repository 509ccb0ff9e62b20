"""Real commits and pushes, under a plain git hook, pre-commit and prek."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from change_samples import COMPLEX_FILE, GUARDS, RISKY_EDIT, function, parser
from support import PROJECT, Repo

MANAGERS = ["pre-commit", "prek"]
TANGLE = "The new function tangle"
GATE = {".sdp/config.toml": '[check.rules]\ncomplexity = "fail"\n'}


@pytest.fixture(autouse=True)
def tools_on_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))


def run(repo, *command, code=0, cwd=None):
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{repo.now} +0000")
    done = subprocess.run(
        list(map(str, command)), cwd=cwd or repo.path, env=os.environ | dates, capture_output=True, text=True
    )
    said = done.stdout + done.stderr
    assert done.returncode == code and "not checked" not in said, said
    return said


def commit(repo, *options, **expected):
    return run(repo, "git", "commit", "-qm", "Change", *options, **expected)


def set_up(repo, manager, stage="pre-commit"):
    """The manifest's own entries, run by the sdp under test so that nothing is downloaded."""
    if manager == "git":
        return run(repo, "sdp", "install", *["--pre-push"] * (stage == "pre-push"))
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    local = {"repo": "local", "hooks": [hook | {"language": "system"} for hook in hooks]}
    repo.stage({".pre-commit-config.yaml": yaml.safe_dump({"repos": [local]})})
    return run(repo, manager, "install", "--hook-type", stage)


@pytest.fixture(params=["git", *MANAGERS])
def manager(request):
    return request.param


def test_first_commit_partial_staging_commit_all_and_amend(repo, manager):
    set_up(repo, manager)
    repo.stage({"-odd.py": "x = 1\n", "b.py": "x = 1\n", **COMPLEX_FILE})
    assert TANGLE in commit(repo)

    repo.stage({"b.py": function("staged", 20)})
    repo.write({"b.py": function("staged", 20) + function("unstaged", 20)})
    said = commit(repo)
    assert "function staged" in said and "function unstaged" not in said
    assert "function unstaged" in commit(repo, "-a")

    repo.stage({"b.py": function("staged", 30) + function("unstaged", 20)})
    assert "staged rises from 21 to 31" in commit(repo, "--amend")


def test_a_gate_stops_a_commit_in_a_linked_worktree(project, manager, tmp_path):
    set_up(project, manager)
    project.commit("Add a gate", GATE)
    linked = tmp_path / "linked"
    project.git("worktree", "add", "-q", linked)
    (linked / "app/parser.py").write_text(parser(GUARDS, "None") + function("tangle", 20))
    said = commit(project, "-a", code=1, cwd=linked / "app")
    assert TANGLE in said and "risky-function" in said


def test_a_merge_answers_only_for_its_own_lines(repo, manager):
    set_up(repo, manager)
    filler = "".join(f"line_{n} = {n}\n" for n in range(9))
    repo.commit("Start", {"a.py": "x = 0\n" + filler})
    repo.git("switch", "-qc", "topic")
    repo.commit("Theirs", {"a.py": "x = 1\n" + filler + function("theirs", 20), **COMPLEX_FILE})
    repo.git("switch", "-q", "main")
    repo.commit("Ours", {"a.py": "x = 2\n" + filler})
    repo.git("merge", "topic", check=False)
    repo.stage({"a.py": function("resolved", 20) + filler + function("theirs", 20)})
    said = commit(repo)
    assert "function resolved" in said and "function theirs" not in said and TANGLE not in said


def test_a_push_is_judged_by_what_it_sends(project, manager, tmp_path):
    remote = Repo(tmp_path / "remote", "--bare")
    project.git("remote", "add", "origin", remote.path)
    set_up(project, manager, "pre-push")
    project.commit("Strip the body", RISKY_EDIT | GATE)
    assert "risky-function" not in run(project, "git", "push", "-q", "origin", "main")
    project.git("switch", "-qc", "topic")
    project.commit("Add a tangle", COMPLEX_FILE)
    project.commit("Say more", {"README.md": "More\n"})
    said = run(project, "git", "push", "-q", "origin", "topic", code=1)
    assert TANGLE in said and "risky-function" not in said


@pytest.mark.parametrize("manager", MANAGERS)
def test_all_files_and_from_ref(project, manager):
    run(project, manager, "validate-manifest", PROJECT / ".pre-commit-hooks.yaml")
    set_up(project, manager)
    project.commit("Add a tangle", COMPLEX_FILE)
    said = run(project, manager, "run", "--all-files")
    assert "app/parser.py  flagged" in said and TANGLE not in said
    assert TANGLE in run(project, manager, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")


def test_install_respects_the_hooks_path_and_uninstall_undoes_it(repo):
    repo.git("config", "core.hooksPath", "my hooks")
    repo.stage({"json.py": "raise SystemExit('ran the repository')\n", **COMPLEX_FILE})
    for _ in range(2):
        run(repo, "sdp", "install", cwd=repo.path / "app")
    assert TANGLE in commit(repo)
    assert "Removed" in run(repo, "sdp", "uninstall")
    assert list((repo.path / "my hooks").iterdir()) == []


@pytest.mark.parametrize("starts_as_ours", [False, True])
def test_someone_elses_hook_is_never_touched(repo, starts_as_ours):
    hook = repo.path / ".git/hooks/pre-commit"
    if starts_as_ours:
        run(repo, "sdp", "install")
    with hook.open("a") as file:
        file.write("make lint\n")
    theirs = hook.read_bytes()
    assert "sdp check --hook" in run(repo, "sdp", "install", code=2)
    run(repo, "sdp", "uninstall")
    assert hook.read_bytes() == theirs


@pytest.mark.parametrize(("files", "commits"), [({}, "1"), (GATE, "0")])
def test_a_hook_whose_sdp_is_gone_blocks_only_as_a_gate(repo, files, commits):
    run(repo, "sdp", "install")
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace("python=", "python=/gone").replace("    sdp ", "    gone-sdp "))
    repo.stage({"a.py": "x = 1\n", **files})
    done = subprocess.run(["git", "commit", "-m", "Start"], cwd=repo.path, capture_output=True, text=True)
    assert "could not run" in done.stderr
    assert repo.git("rev-list", "--all", "--count") == commits
