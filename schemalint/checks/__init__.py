"""The rules. `rules/<family>/some-rule.md` is checked by `checks/<family>/some_rule.py`.

A rule's module declares its subjects by the functions that it defines:

- `check_tool(tool, context)` for each tool;
- `check_schema(tool, context)` for each tool and each structured-output schema;
- `check_server(server, context)` for each group of tools; it names the tools of its findings itself;
- `check_loop(loop, settings)` for each hand-written loop.
"""
