import json

import pytest
from engine_samples import SHOP, cli

from schemalint.catalog.rules import rule_families


def test_tools_lists_what_the_model_sees(project):
    project(SHOP)

    done = cli("tools", "--format", "json")

    [tool] = json.loads(done.stdout)["tools"]
    assert (done.returncode, tool["name"], tool["path"]) == (0, "count_orders", "server.py")


def test_tools_fails_for_a_broken_file(project):
    project({"tools.json": '[{"name": "a", "inputSchema": {'})

    assert cli("tools").returncode == 2


@pytest.mark.parametrize("family", [None, "sink"])
def test_rules_lists(family):
    listed = json.loads(cli("rules", "--format", "json", *filter(None, [family])).stdout)["rules"]

    assert [rule["name"] for rule in listed] == [name for name, own in rule_families().items() if family in (None, own)]


def test_rules_explains_one():
    assert "When to suppress" in cli("rules", "unused-suppression").stdout


def test_schema_describes_the_settings():
    assert "max-risk" in json.loads(cli("schema").stdout)["properties"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["chek"], "did you mean `check`?"),
        (["."], "run `schemalint check .`"),
        (["rules", "sql"], "did you mean `sql-injection`?"),
    ],
)
def test_a_slip_gets_advice(arguments, advice):
    done = cli(*arguments)

    assert (done.returncode, advice in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("schemalint ch", "check"),
        ("schemalint check --min", "--min-severity"),
        ("schemalint check --select naming,sql", "naming,sql-injection"),
    ],
)
def test_completion(words, expected):
    position = str(len(words.split()) - 1)

    done = cli(_SCHEMALINT_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD=position)

    assert done.stdout.split() == [f"plain,{expected}"]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_scripts(shell):
    assert f"_SCHEMALINT_COMPLETE={shell}_complete" in cli("completion", shell).stdout
