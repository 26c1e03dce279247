import os
import subprocess
from pathlib import Path

import pytest
from engine_samples import COMMAND, SAFE_DB, SHOP, UNDESCRIBED, UNSAFE_DB, cli
from hypothesis import given
from hypothesis import strategies as st

from schemalint.engine.execution import analysis, process_limits, scheduling
from schemalint.engine.request import Request
from schemalint.engine.run import run
from schemalint.engine.storage import cache
from schemalint.engine.storage.codec import decode, encode

NOTES = {"min-severity": "note"}


@pytest.fixture
def analysed(monkeypatch):
    """The units that were analysed, and so not taken from the cache."""
    units, analyse = [], analysis.analyse
    monkeypatch.setattr(analysis, "analyse", lambda unit, *rest: units.append(unit) or analyse(unit, *rest))
    return units


def cached(**overrides):
    return run(Request(overrides={**NOTES, **overrides}, cache=True))


def fresh(**overrides):
    return run(Request(overrides={**NOTES, **overrides}))


def entries():
    return list(Path(cache.cache_folder()).iterdir())


def test_a_hit_gives_the_same_report_without_analysing(project, analysed):
    project({**SHOP, "tools.json": UNDESCRIBED})

    first, second = cached(), cached()

    assert len(analysed) == 2
    assert first == second == fresh()


def test_settings_that_only_filter_share_an_entry(project, analysed):
    project(SHOP)
    cached()

    assert {finding.rule for finding in cached(select=["sink"]).findings} == {"sql-injection"}
    assert len(analysed) == 1


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda write: write({"db.py": SAFE_DB}), id="changed helper"),
        pytest.param(lambda write: os.remove("db.py"), id="removed helper"),
        pytest.param(lambda write: write({"db/__init__.py": SAFE_DB}), id="shadowed helper"),
        pytest.param(lambda write: write({".gitignore": "db.py"}), id="ignored helper"),
        pytest.param(lambda write: write({"schemalint.toml": "max-tool-tokens = 1"}), id="setting"),
    ],
)
def test_a_change_shows_at_once(project, change):
    project(SHOP)
    before = cached()

    change(project)

    assert before != cached() == fresh()


@pytest.mark.parametrize("file", ["requirements.txt", "shop-1.0.dist-info/METADATA", "uv.lock"])
def test_a_new_file_of_pins_counts(project, analysed, file):
    project(SHOP)
    cached()
    project({file: 'name = "mcp"\nversion = "1.6.0"' if file == "uv.lock" else "mcp==1.6.0"})

    assert cached() == fresh()
    assert len(analysed) == 3


def test_never_lies_in_the_working_directory(monkeypatch):
    monkeypatch.delenv("SCHEMALINT_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", ".cache")

    assert os.path.isabs(cache.cache_folder())


def test_goes_by_content_and_not_by_time(project):
    db = project(SHOP) / "db.py"
    before, status = cached(), db.stat()

    db.write_text(UNSAFE_DB.replace("{name}", "{1234}"))
    os.utime(db, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert before != cached() == fresh()


def test_two_installations_keep_their_own_entries(project, analysed, monkeypatch):
    project(SHOP)
    for installation in ("hook", "editor") * 2:
        monkeypatch.setattr(cache, "__file__", f"/{installation}/schemalint/engine/cache.py")
        monkeypatch.setattr(cache, "_product", lambda stamp=installation: stamp)
        cached()

    assert len(analysed) == 2


def test_another_release_does_not_use_it(project, analysed, monkeypatch):
    project(SHOP)
    cached()
    monkeypatch.setattr(cache, "_product", lambda: "another")

    cached()

    assert len(analysed) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: b"\xff" * 99, lambda data: data.replace(b"sql-", b"xql-")],
    ids=["empty", "torn", "rubbish", "altered"],
)
def test_survives_corruption(project, damage):
    project(SHOP)
    expected = cached()
    for entry in entries():
        entry.write_bytes(damage(entry.read_bytes()))

    assert cached() == expected


def test_survives_a_folder_that_cannot_be_written(project, monkeypatch):
    monkeypatch.setenv("SCHEMALINT_CACHE_DIR", str(project(SHOP) / "db.py" / "cache"))

    assert cached() == fresh()


def test_survives_concurrent_runs(project):
    project(SHOP)

    runs = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE) for _ in range(4)]

    assert len({each.communicate()[0] for each in runs}) == 1
    assert {each.returncode for each in runs} == {1}
    assert cached() == fresh()


def test_drops_its_own_old_entries_only(project):
    project(SHOP)
    os.makedirs(cache.cache_folder())
    for name in ("old.analysis", "notes.txt"):
        (old := Path(cache.cache_folder(), name)).touch()
        os.utime(old, (0, 0))

    cached()

    assert {"old.analysis", "notes.txt"} & {entry.name for entry in entries()} == {"notes.txt"}


@pytest.mark.parametrize("crowd", [10**9, 0], ids=["kept workers", "replaced workers"])
def test_workers_give_the_same_report(project, analysed, monkeypatch, crowd):
    monkeypatch.setattr(process_limits, "_CROWD", crowd)
    project({f"{folder}/{name}": text for folder in "abc" for name, text in {**SHOP, "t.json": UNDESCRIBED}.items()})
    monkeypatch.setattr(scheduling, "_BYTES_WORTH_A_WORKER", 1)

    parallel = run(Request(overrides=NOTES, jobs=2))

    assert analysed == []
    assert parallel == fresh()


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
keys = st.sampled_from(["$", "$ref", "Span", 1, None, ("a", 1)])


@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(keys, inner)))
def test_any_data_comes_back_as_it_went_in(value):
    assert repr(decode(encode(value))) == repr(value)


def test_values_that_only_compare_equal_stay_apart():
    value = [(1,), (True,), (1.0,), (0.0,), (-0.0,), ((),), (0,), [()], [()], frozenset({1})]

    decoded = decode(encode(value))

    assert repr(decoded) == repr(value)
    assert decoded[7] is not decoded[8]


def test_a_credential_is_masked_in_a_file_that_had_none_in_the_last_run(project):
    project(SHOP)
    assert "fetchall()" in cli("check").stdout
    project({"db.py": UNSAFE_DB.replace("fetchall())", 'fetchall())  # password = "hunter2-9f3k"')})

    outputs = [cli("check").stdout, cli("check").stdout, cli("check", "--no-cache").stdout]

    assert len(set(outputs)) == 1
    assert 'password = "****' in outputs[0]
