"""Small JSON definitions for the tests of the schema rules."""

import json

from fixing import with_edits

from schemalint import fixes
from schemalint.sources import Sources

TEXT = {"type": "string"}


def obj(properties=None, **keywords):
    return {"type": "object", "properties": properties or {}, **keywords}


def closed(properties=None, **keywords):
    return obj(properties, **{"required": list(properties or ()), "additionalProperties": False, **keywords})


def mcp_tool(schema, **keys):
    return {"name": "get_fare", "description": "Get a fare.", "inputSchema": schema, **keys}


def as_file(data):
    return {"tools.json": json.dumps(data, indent=1)}


def text_at(span):
    return Sources().lines(span.path)[span.line - 1][span.column - 1 : span.end_column - 1]


def fixed_text(finding):
    [rendered] = fixes.render([finding], Sources())
    return with_edits(Sources().text(finding.span.path), rendered.fix.edits)


def fixed_data(finding):
    return json.loads(fixed_text(finding))
