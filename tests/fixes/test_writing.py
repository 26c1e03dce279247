import os
import stat
import subprocess
import sys

import pytest

from schemalint import fixes
from schemalint.model.span import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")


@pytest.fixture
def file(project):
    return project({"server.py": b"old text\n"}) / "server.py"


def change(path, before=b"old text\n", after=b"new\n"):
    return fixes.Change(str(path), before, after, 1)


@posix
def test_keeps_the_mode_and_leaves_nothing_behind(file):
    file.chmod(0o754)
    fixes.write(change(file))

    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new\n", 0o754)
    assert os.listdir() == ["server.py"]


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_keeps_links(file, link):
    link(file, "link.py")
    fixes.write(change("link.py"))

    assert file.read_bytes() == b"new\n"
    assert os.path.samefile(file, "link.py")


def test_refuses_a_read_only_file(file):
    file.chmod(0o444)

    with pytest.raises(InputError, match="read-only"):
        fixes.write(change(file))
    assert file.read_bytes() == b"old text\n"


def test_refuses_a_file_that_changed_meanwhile(file):
    file.write_bytes(b"edited\n")

    with pytest.raises(InputError, match="changed during the run"):
        fixes.write(change(file))
    assert (file.read_bytes(), os.listdir()) == (b"edited\n", ["server.py"])


def test_a_failed_write_loses_nothing(file, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)

    with pytest.raises(InputError, match="No space left"):
        fixes.write(change(file))
    assert (file.read_bytes(), os.listdir()) == (b"old text\n", ["server.py"])


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("pkg/a.py", b"a\nb\n", b"a\nc\n"),
        ("my tööls.py", b"a\r\nb\r\n", b"a\r\nc\r\n"),
        ("a.py", b"a\nb", b"a\nb\nc"),
        ("a.py", b"\xef\xbb\xbfa\x0c\n\xe9\rb\n", b"\xef\xbb\xbfc\x0c\n\xe9\rd\n"),
        pytest.param('a\t"b" \x1b\\é.py', b"a\n", b"b\n", marks=posix),
        ("a.json", "{\r\n}\r\n".encode("utf-16"), '{\r\n"a": 1}\r\n'.encode("utf-16")),
    ],
)
def test_git_applies_the_patch(project, name, before, after):
    path = project({name: before}) / name
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply"], input=fixes.patch([change(path, before, after)]), check=True)

    assert path.read_bytes() == after
