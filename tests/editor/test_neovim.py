import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import PROJECT

pytestmark = pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim (nvim) is not on PATH")


def test_the_documented_set_up_works_in_neovim(project, tmp_path):
    (tmp_path / "init.lua").write_text(
        re.search("```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text("utf-8"), re.S)[1]
    )
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [
            "nvim",
            "--headless",
            "-n",
            "-u",
            tmp_path / "init.lua",
            "-l",
            Path(__file__).with_name("neovim.lua"),
        ],
        cwd=project.path,
        env={**os.environ, **homes, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert "chance of a fix" in seen["lens"]["command"]["title"]
    assert "parser_2" in seen["hover"]
    assert "Fix crash" in seen["hover"]
    diagnostic = seen["diagnostic"]
    assert (diagnostic["code"], diagnostic["severity"], seen["encoding"]) == ("risky-function", 3, "utf-8")
    assert (diagnostic["col"], diagnostic["end_col"]) == (4, len("    limit += 1  # größer 🐛".encode()))
    assert seen["accepted"] == ["# sdp: accept risky-function", "def parser_2(items, limit):"]
    assert "src/parser.py" in (project.path / ".sdp/labels.csv").read_text()
    assert "limit += 1" not in (project.path / "src/parser.py").read_text()
