import json
import os
import re
from pathlib import Path

import pytest
import yaml
from engine_samples import CLEAN, SAFE_DB, SHOP, cli

import schemalint
from schemalint.reports import FORMATS
from schemalint.sources import OTHER_LANGUAGES

SDK = 'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n'
TYPESCRIPT = SDK + 'app.tool("ping_host", "Ping a host.", ping);\n'
MANIFEST = json.dumps(
    {
        "manifest_version": "0.2",
        "server": {"type": "node"},
        "tools": [{"name": "count_open_invoices", "description": "Count the invoices that are sent and still unpaid."}],
    }
)
NODE_PROJECT = {".git/HEAD": "", "manifest.json": MANIFEST, "src/index.ts": TYPESCRIPT}


def reported(findings):
    return [(os.path.relpath(finding.span.path), finding.span.line) for finding in findings]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.ts", TYPESCRIPT),
        ("a.ts", TYPESCRIPT.encode("utf-16")),
        ("a.ts", SDK + "s.setRequestHandler(\n  ListToolsRequestSchema, list);"),
        ("a.mts", "import { Server } from '@modelcontextprotocol/server';\ns.setRequestHandler('tools/call', run);"),
        ("a.js", "export const register = (server) => server.registerTool('ping', {}, ping);"),
        ("a.cjs", "const { FastMCP } = require('fastmcp');\nserver.addTool({ name: 'ping' });"),
        ("a.ts", "import { tool } from 'ai';\nexport const ping = tool({ execute });"),
        ("a.ts", "import O from 'openai';\n[{ name: 'ping', description: 'x', parameters: { type: 'object' } }]"),
        ("a.go", 'import "github.com/modelcontextprotocol/go-sdk/mcp"\nmcp.AddTool(server, tool, ping)'),
        ("a.go", 'import "github.com/mark3labs/mcp-go/mcp"\ntool := mcp.NewTool("ping")'),
        ("a.rs", 'use rmcp::tool;\n#[tool(description = "Ping")]\nfn ping() {}'),
        ("a.rs", 'use rig::tool::Tool;\nimpl Tool for Ping {\n    const NAME: &str = "ping";\n}'),
        ("A.java", "import org.springframework.ai.tool.annotation.Tool;\n@Tool String ping() {}"),
        ("A.kt", 'import io.modelcontextprotocol.kotlin.sdk.server.Server\nserver.addTool(\n  name = "ping")'),
        ("A.cs", '[McpServerTool, Description("Ping")]\npublic static string Ping() {}'),
        ("a.rb", "class Ping < MCP::Tool\nend"),
        ("a.php", "use Mcp\\Capability\\Attribute\\McpTool;\n#[McpTool]\nfunction ping() {}"),
        ("a.swift", "import MCP\nawait server.withMethodHandler(CallTool.self) { _ in }"),
        ("a.cpp", 'if (method == "tools/list") reply({{"inputSchema", schema}});'),
    ],
)
def test_names_the_language(lint, name, code):
    [finding] = lint({name: code}, "unread-source")

    assert f"written in {OTHER_LANGUAGES[name.split('.')[1]]} " in finding.message
    assert (finding.severity, "schemalint capture" in finding.help) == ("warning", True)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("web/App.tsx", "import React from 'react';\nconst tools = await fetch('/tools/list');\nchart.tool('zoom');"),
        ("web/chat.ts", "import { useChat } from 'ai';\nconst name = part.tool(0);"),
        ("web/Docs.tsx", f"const sample = `\n{TYPESCRIPT}`;"),
        (
            "client.ts",
            """
            import Anthropic from "@anthropic-ai/sdk";
            import { Client } from "@modelcontextprotocol/sdk/client/index.js";
            const { tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema);
            tools.map((tool) => ({ name: tool.name, input_schema: tool.inputSchema }));
            client.setRequestHandler(CreateMessageRequestSchema, sample);
            """,
        ),
        ("client.go", 'import "github.com/mark3labs/mcp-go/mcp"\nc.CallTool(ctx, mcp.CallToolRequest{})'),
        ("client.rs", "use rmcp::ServiceExt;\nclient.call_tool(request).await?;"),
        ("adapter.rs", "use rmcp::model::Tool as Remote;\nimpl Tool for Adapter {}"),
        ("Client.cs", "var tools = await client.ListToolsAsync();"),
        ("notes.ts", SDK + '// server.tool("ping", ping);'),
        ("index.test.ts", TYPESCRIPT),
        ("tests/index.ts", TYPESCRIPT),
        ("node_modules/a/index.js", TYPESCRIPT),
    ],
)
def test_stays_quiet(lint, name, code):
    assert lint({**SHOP, name: code}, "unread-source") == []


def test_a_project_gets_one_warning(lint):
    files = {**NODE_PROJECT, "src/more.ts": TYPESCRIPT, "a.rb": "class Ping < MCP::Tool", "inner/pyproject.toml": ""}

    findings = lint({**files, "inner/a.ts": TYPESCRIPT}, "unread-source")

    assert reported(findings) == [("a.rb", 1), ("inner/a.ts", 2)]
    assert "Ruby and TypeScript" in findings[0].message


@pytest.mark.parametrize(("kind", "count"), [("node", 1), ("python", 0)])
def test_a_manifest_is_a_sign_where_no_source_is(lint, kind, count):
    assert len(lint({"manifest.json": MANIFEST.replace("node", kind)}, "unread-source")) == count


@pytest.mark.parametrize(("sources", "count"), [({}, 0), ({"src/main.js": "start();"}, 1)])
def test_a_proxy_to_a_remote_server_holds_no_tools(lint, sources, count):
    manifest = json.loads(MANIFEST)
    manifest["server"]["entry_point"] = "node_modules/mcp-remote/dist/proxy.js"

    assert len(lint({"manifest.json": json.dumps(manifest), **sources}, "unread-source")) == count


def test_a_named_manifest_stands_for_its_code_and_a_named_capture_does_not(project):
    project({**NODE_PROJECT, "tools.json": CLEAN})

    assert reported(schemalint.check("manifest.json").findings) == [("src/index.ts", 2)]
    done = cli("check", "tools.json")
    assert (done.returncode, "written in TypeScript" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "change",
    [
        {"schemalint.toml": "ignore = ['unread-source']"},
        {"schemalint.toml": "[per-file-ignores]\n'src/' = ['unread-source']"},
        {"src/index.ts": f"// schemalint: ignore[unread-source] reviewed\n{TYPESCRIPT}"},
    ],
)
def test_a_run_that_accepts_it_passes_without_reassuring(project, change):
    project({**NODE_PROJECT, **change})

    done = cli("check", "--format", "concise")

    assert done.returncode == 0
    assert "no findings in the part that was read. Risk unknown" in done.stdout


def test_a_baseline_accepts_the_files_that_it_knows(project):
    project({**NODE_PROJECT, "src/more.ts": TYPESCRIPT})
    cli("check", "--baseline", "known.json", "--update-baseline")
    assert cli("check", "--baseline", "known.json").returncode == 0
    assert cli("check", "--baseline", "known.json", "--force-exclude", "src/more.ts").returncode == 0

    project({"src/new.ts": TYPESCRIPT})

    assert reported(schemalint.check(baseline="known.json").findings) == [("src/new.ts", 2)]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_says_what_was_not_read(project, format):
    settings = "select = ['sink']\nexclude = ['db.py']"
    project({**SHOP, "db.py": SAFE_DB, "src/index.ts": TYPESCRIPT, "schemalint.toml": settings})

    done = cli("check", "--format", format)

    assert done.returncode == 0
    assert re.search(r"exclude[^.]*db\.py", done.stdout)
    assert "TypeScript" in done.stdout


@pytest.mark.parametrize("command", [("tools",), ("diff", ".", ".")])
def test_the_other_commands_say_it_too(project, command):
    project({**SHOP, "src/index.ts": TYPESCRIPT, "schemalint.toml": "exclude = ['db.py']"})

    done = cli(*command)

    assert all(word in done.stdout + done.stderr for word in ("TypeScript", "db.py"))


def test_an_exclusion_that_stops_no_import_is_not_mentioned(project):
    root = project({**SHOP, "old/draft.py": "", "schemalint.toml": "exclude = ['old']"})

    assert schemalint.check(root).excluded_imports == ()


def test_the_hook_is_given_every_language():
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())

    assert all(re.search(hook["files"], f"a.{suffix}") for hook in hooks for suffix in OTHER_LANGUAGES)
