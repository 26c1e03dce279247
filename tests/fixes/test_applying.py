import os

from fixing import Text

from schemalint import fixes
from schemalint.model.finding import Finding, Fix
from schemalint.model.intents import AddType, EditObject
from schemalint.sources import Sources


def applied(name, content, intents_of):
    path = os.path.abspath(name)

    def lint(sources):
        intents = intents_of(Text(sources.text(path), name))
        return [Finding("", intent.place.span, "", "error", fix=Fix("", "safe", (intent,))) for intent in intents]

    return fixes.apply(lint, Sources({path: content}), unsafe=False)


def test_a_fix_that_overlaps_waits_for_the_next_round():
    def missing(text):
        return [EditObject(text.place(), ((key, 1),)) for key in "abc" if f'"{key}"' not in text.text]

    [change], problems = applied("a.json", b'{"z": 0}', missing)

    assert (change.after, change.fixed, problems) == (b'{"z": 0, "a": 1, "b": 1, "c": 1}', 3, [])


def test_fixes_that_never_settle_change_nothing():
    changes, [problem] = applied(
        "a.json", b'{"z": 0}', lambda text: [EditObject(text.place(), ((text.text[-9:] + str(len(text.text)), 1),))]
    )

    assert changes == []
    assert "did not settle" in problem.message


def test_a_result_that_does_not_parse_is_dropped(monkeypatch):
    monkeypatch.setattr("schemalint.fixes.python.annotations._PYTHON_TYPES", {"integer": "int]"})
    changes, [problem] = applied("a.py", b"def f(x=1): ...", lambda text: [AddType(text.parameter("x"), "integer")])

    assert changes == []
    assert problem.message.startswith("was not fixed: the result is not valid Python")


def test_utf_16_stays_utf_16():
    def close(text):
        return [EditObject(text.place(), (("é", 1),))]

    for encoding in ("utf-16-le", "utf-16-be"):
        [change], _ = applied("a.json", "\ufeff{ }".encode(encoding), close)

        assert change.after == '\ufeff{"é": 1 }'.encode(encoding)
