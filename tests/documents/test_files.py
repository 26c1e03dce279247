import json
import textwrap

import pytest
import yaml

import schemalint

TOOL = {
    "name": "get_prüfung",
    "description": "Get one exam.",
    "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}}},
}
PRETTY = json.dumps({"tools": [TOOL]}, indent=2, ensure_ascii=False)


def problems(project, name, content):
    return [(problem.line, problem.message) for problem in schemalint.check(project({name: content})).problems]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "position"),
    [("a b.json", PRETTY, (4, 15)), ("ä.yaml", yaml.safe_dump([TOOL], sort_keys=False, allow_unicode=True), (1, 9))],
    ids=["json", "yaml"],
)
def test_a_file_reads_the_same_however_it_is_saved(tools, encoding, line_end, name, text, position):
    [tool] = tools({name: text.replace("\n", line_end).encode(encoding)}).values()

    assert (tool.name, tool.input_schema, tool.span[1:3]) == (TOOL["name"], TOOL["inputSchema"], position)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_lines_of_single_tools_are_one_server(lint, name):
    line = json.dumps(TOOL)

    [finding] = lint({name: f"{line}\n\n{line}\n"}, select="duplicate-tool-name")

    assert finding.span.line == 3


def test_each_request_in_a_file_is_a_server_of_its_own(lint):
    line = json.dumps({"tools": [TOOL]})

    assert lint({"a.jsonl": f"{line}\n{line}\n", "b.yaml": f"{line}\n---\n{line}\n"}, "duplicate-tool-name") == []


@pytest.mark.parametrize("text", [PRETTY, f"// saved\n{PRETTY}", yaml.safe_dump(TOOL)])
def test_a_named_file_is_read_whatever_its_suffix(project, text):
    [tool] = schemalint.load_tools(project({"tools.txt": text}) / "tools.txt")

    assert tool.name == TOOL["name"]


def test_a_list_behind_aliases_is_read_once(project):
    text = f"shared: &all [&one {json.dumps(TOOL)}]\na: {{tools: *all}}\nb: {{tools: [*one]}}\n"

    assert len(schemalint.load_tools(project({"a.yaml": text}))) == 1


def test_what_a_loader_fills_in_is_unresolved(tools):
    found = tools(
        {
            "a.yaml": """
            tools:
              - name: one
                description: !include one.md
                input_schema: file://one.json
              - name: two
                description: {{ text }}
                input_schema: {type: object, properties: {city: !Ref City, day: {enum: !Ref Days}}}
            """
        }
    )

    assert found["one"].unresolved == ("description", "inputSchema")
    assert found["two"].unresolved == ("description", "inputSchema/properties/city", "inputSchema/properties/day/enum")


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.json", PRETTY.replace('exam.",', 'exam."'), 6, "Expecting ',' delimiter (column 7, at '\"')"),
        ("a.json", '{"tools": [{"name": "get_exam", ', 1, "is not valid JSON"),
        ("a.json", '{"tools": [', 1, "is not valid JSON"),
        ("a.json", f"/* never closed\n{PRETTY}", 1, "is not valid JSON"),
        ("a.json", PRETTY.replace('"tools": [', '"tools": [,'), 2, "is not valid JSON"),
        ("a.json", repr([TOOL]), 1, "double quotes"),
        ("a.json", PRETTY.replace('"string"', "9" * 5000), 1, "more digits"),
        ("a.jsonl", f"{json.dumps(TOOL)}\n{{oops}}\n", 2, "is not valid JSON"),
        ("a.yaml", "- name: a\n  description: b: c\n  parameters:\n    type: object\n", 2, "is not valid YAML"),
        ("a.yaml", "name: ä\ninputSchema: {}\ndescription: \x07\n", 3, r"at '\x07'"),
        ("a.yaml", "name: a\ninputSchema:\n\ttype: object\n", 3, r"at '\t'"),
        ("a.yaml", "name: a\ninputSchema: *missing\n", 2, "*missing"),
        ("a.yaml", "name: a\ninputSchema: &self {items: *self}\n", 2, "*self"),
        ("a.json", PRETTY.encode("latin-1"), 4, "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_with_tools_is_a_problem(project, name, text, line, cause):
    [(found_line, message)] = problems(project, name, text)

    assert cause in message
    assert found_line == line


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tools.json", ""),
        ("a.json", '{"name": "{{ cookiecutter.name }}", {% if tools %} "parameters": {"a": 1} {% endif %}}'),
        ("a.json", '{"tools": [{"name": "syft", "version": {{ version }} }], "a": 1}'),
        ("a.yaml", "{{- if .Values.tools }}\ntools:\n  enabled: {{ .Values.tools.enabled }}\n{{- end }}\n"),
        ("a.yaml", "{{- if .crd }}\nname: v1\nschema:\n  properties:\n    parameters:\n      type: object\n{{- end }}"),
        ("a.json", b'{"functions": "\xff"}'),
        ("a.json", '{"tools": ' + "[" * 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_without_tools_is_none(project, name, text):
    assert problems(project, name, text) == []


def nested(levels):
    return '{"name": "a", "inputSchema": ' + '{"type": "array", "items": ' * levels + "{}" + "}" * (levels + 1)


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nesting_has_a_limit(project, name):
    assert problems(project, name, nested(126)) == []
    for levels in (127, 100_000):
        assert problems(project, name, nested(levels)) == [(1, "is nested deeper than the limit of 128 levels")]


def test_aliases_have_a_limit_on_what_they_expand_to(project):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(30))

    [(_, message)] = problems(project, "a.yaml", f"l0: &l0 x\n{levels}name: a\ninputSchema: {{enum: *l30}}\n")

    assert message == "has aliases that expand past the limit of 1,000,000 values"


def test_aliases_cannot_nest_past_the_limit(project):
    levels = "".join(f"l{n + 1}: &l{n + 1} {{items: *l{n}}}\n" for n in range(200))

    [(_, message)] = problems(project, "a.yaml", f"l0: &l0 {{}}\n{levels}name: a\ninputSchema: *l200\n")

    assert "128 levels" in message


def test_a_python_tag_runs_nothing(tools, tmp_path):
    text = """
    name: a
    description: !!python/object/apply:os.mkdir [made]
    inputSchema: {type: object}
    """

    assert tools({"a.yaml": textwrap.dedent(text)})["a"].unresolved == ("description",)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("around", [{"serverInfo": {"name": "a"}}, {"nextCursor": "2"}])
def test_what_a_server_lists_is_a_tool_even_without_a_schema(lint, around):
    [finding] = lint({"a.json": json.dumps({**around, "tools": [{"name": "count"}]})}, "provider-incompatible")

    assert finding.tools == ("count",)


def test_a_catalogue_by_name_is_not_what_a_server_lists(lint):
    entry = {"name": "count", "category": "stock", "description": "Count the items in stock."}
    catalogue = {"server_info": {"name": "a"}, "tools": {"count": entry}}

    assert lint({"a.json": json.dumps(catalogue)}, "provider-incompatible") == []


@pytest.mark.parametrize(("listed", "cursor"), [([TOOL], "2"), ([TOOL], ""), ([], "2")])
def test_one_page_of_a_list_does_not_pass(project, listed, cursor):
    page = {"jsonrpc": "2.0", "result": {"tools": listed, "nextCursor": cursor}}

    report = schemalint.check(project({"a.json": json.dumps(page)}), select=["meta"])

    assert (report.passed, ["further page" in finding.message for finding in report.findings]) == (False, [True])
