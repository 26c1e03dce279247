import subprocess

import pytest
from engine_samples import CLEAN, cli


def commit(folder):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("config", "pattern"),
    [
        pytest.param("shop/ci.toml", "/api/vendor/", id="at the root"),
        pytest.param("shop/api/ci.toml", "/vendor/", id="below it"),
        pytest.param("ci.toml", "shop/api/vendor/", id="above it"),
    ],
)
def test_patterns_apply_to_a_revision_as_to_the_work_tree(project, config, pattern):
    commit(project({"shop/api/tools.json": CLEAN, "shop/api/vendor/tools.json": CLEAN}) / "shop")
    project({config: f'exclude = ["{pattern}"]'})

    done = cli("diff", "git:HEAD", "shop", "--config", config)

    assert (done.returncode, done.stdout) == (0, "No changes in 1 tool.\n")
