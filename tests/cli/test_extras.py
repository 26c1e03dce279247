import json
import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "package", "origin", "command"),
    [
        (["server"], "pygls", {"url": "file:///my%20clone", "dir_info": {"editable": True}}, "-e '/my clone[lsp]'"),
        (["server"], "pygls", {"url": "file:///clone", "dir_info": {}}, "'schemalint[lsp] @ file:///clone'"),
        (
            ["capture", "--", "./server"],
            "mcp",
            {"url": "https://example.com/s.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "'schemalint[capture] @ git+https://example.com/s.git@abc'",
        ),
        (["capture", "--", "./server"], "mcp", {}, "'.[capture]'"),
    ],
)
def test_a_missing_extra_names_the_place_that_this_copy_came_from(project, arguments, package, origin, command):
    folder = project(
        {
            f"{package}.py": "raise ModuleNotFoundError('not installed')",
            "schemalint-1.dist-info/METADATA": "Name: schemalint\nVersion: 1\n",
            "schemalint-1.dist-info/direct_url.json": json.dumps(origin),
        }
    )

    done = subprocess.run(
        [sys.executable, "-m", "schemalint", *arguments],
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 2
    assert done.stderr.endswith(f" -m pip install {command}\n")
