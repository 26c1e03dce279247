import json
from urllib.parse import unquote

from report_samples import finding, render, report, span

from schemalint.model.span import Problem


def test_github_annotates_the_sink_with_its_trace(injection):
    annotation, summary = render("github", injection).splitlines()
    properties, message = annotation.removeprefix("::").split("::")

    assert properties == "error file=util.py,line=4,endLine=4,col=12,endColumn=35,title=schemalint (shell-injection)"
    assert unquote(message).splitlines() == [
        "the model can run shell commands through `host`",
        "server.py:1:15: the model chooses this value",
        "server.py:2:27: joined into `command`",
        "server.py:3:12: passed to `run_shell`",
        "util.py:4:12: run by a shell",
        "help: drop the shell",
    ]
    assert summary.startswith("Checked 1 tool")


def test_github_escapes_and_gives_no_columns_for_several_lines(project):
    project({"a,b:c%.py": "one\ntwo\n"})

    rendered = render("github", report(finding(span("a,b:c%.py", "one\ntwo"), "100%0A", severity="note")))

    assert rendered.splitlines()[0] == (
        "::notice file=a%2Cb%3Ac%25.py,line=1,endLine=2,title=schemalint (unresolved-tool)::100%250A"
    )


def test_gitlab_lists_each_finding(injection):
    assert json.loads(render("gitlab", injection)) == [
        {
            "description": "the model can run shell commands through `host`",
            "check_name": "shell-injection",
            "fingerprint": injection.findings[0].fingerprint,
            "severity": "critical",
            "location": {"path": "util.py", "lines": {"begin": 4, "end": 4}},
        }
    ]


def test_a_file_that_was_not_analysed_shows_in_every_format_for_ci(project):
    broken = report(problems=(Problem(str(project({}) / "broken.py"), 3, "cannot be parsed"),))

    [issue] = json.loads(render("gitlab", broken))
    assert (issue["severity"], issue["location"]) == ("blocker", {"path": "broken.py", "lines": {"begin": 3}})
    assert "::error file=broken.py,line=3,title=schemalint (not analysed)::cannot be parsed" in render("github", broken)
    assert "- `broken.py:3` cannot be parsed" in render("markdown", broken)


def test_markdown_has_the_ranking_the_finding_and_its_frame(injection):
    lines = render("markdown", injection).splitlines()

    assert "| 82 | `ping_host` | `server.py:1:15` | runs a shell |" in lines
    assert "**error** `shell-injection` at `util.py:4:12`: the model can run shell commands through `host`" in lines
    assert " 4 |     return subprocess.check_output(line, shell=True)" in lines


def test_markdown_fits_a_comment_and_cuts_the_least_severe(injection):
    warnings = [finding(span("util.py", "import"))] * 2_000

    rendered = render("markdown", report(*warnings, *injection.findings))

    assert len(rendered) < 65_536
    assert "**error**" in rendered
    assert f"Left out for length: {2_000 - rendered.count('**warning**'):,} findings." in rendered


def test_markdown_says_when_the_risk_alone_fails_the_run(injection):
    assert "above the limit of 50" in render("markdown", injection._replace(findings=(), exceeded_risk=50))
    assert "above the limit" not in render("markdown", injection)
