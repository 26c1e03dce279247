"""Text searches that say where tools may be declared, so that other code need not be parsed or followed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from schemalint.python.index import line_numbers, lines_with

_WORDS = (
    *(b"tool", b"Tool", b"TOOL_SPEC", b"FastMCP", b"MCPServer", b"_mcp_server", b"_function", b"_plugin", b"Function"),
    *(b"_schema", b"Schema", b"_format", b"output_type", b"_structured_", b"mount(", b"import_server("),
    *(b"_agent(", b"register_all(", b"add_transform(", b"add_provider("),
    *(b"functions=[", b"_for_llm", b"add_middleware(", b"handoff", b"capabilit", b"Capabilit", b"FastApiMCP"),
    *(b"from_fastapi(", b"OpenAPIProvider(", b"add_mcp_server("),
    *(b"resource", b"Resource", b"prompt", b"Prompt", b"completion", b"add_template(", b"request_handler"),
    *(b"ai_callable", b".action", b".function", b".skill", b".ability"),
)
_REGISTRATION = re.compile(
    rb"""
      ^\s*@[\w.]*(?:\b|_)tools?(?:_plain)?\b | \.add_tool\b
    | (?<!await\ )\b(?:tool(?:_plain)?|(?:add|register|(?:pydantic_)?function|beta|async|as)_tool)\(
    | \b(?:(?:Function|Structured|Component)?Tool|FunctionToolset|FastMCP|MCPServer)(?:\[\w+\])?(?:\(|\.from_)
    | \blist_tools\(\)\( | \bon_list_tools\s*= | \b(?:ToolNode|from_tools|register_all|add_transform|add_provider)\(
    | \b(?:kernel_function|bind_tools|create_tool_from_function|create_sdk_mcp_server)\(
    | (?i:kernel|tool)\w*\.add_(?:function|plugin)\(
    | (?i:(?:mcp\w*|server)\.mount\(|\.mount\(.*(?:mcp|server|namespace|prefix=)) | \.import_server\(
    | \.tools\.(?:append|extend)\( | (?i:mcp\w*|server)\.add_middleware\(
    | \b_tool_manager\._tools\[ | (?<!def\ )\bcreate_(?:react_)?agent\( | \b(?:tools|toolsets)=(?!None|len\(|\[\])
    | ^\s*@(?:[\w.]+\.|mcp_)?(?:resource|prompt|completion|(?:read|(?:un)?subscribe)_resource|get_prompt)\b
    | (?i:mcp\w*|server|\bapp|_manager)\.(?:resource|prompt|completion|add_(?:prompt|resource_fn|template))\(
    | \.(?:read_resource|get_prompt)\(\)\( | \bon_(?:read_resource|get_prompt|completion|subscribe_resource)\s*=
    | \b(?:Function)?(?:Prompt|ResourceTemplate)\.from_function\( | \bFunction(?:Prompt|ResourceTemplate)\(
    | \bfrom_tools_or_functions\( | \bhandoffs(?:\ ?\+?=(?!=)|\.(?:append|extend)\() | \bcapabilities=\[(?!["'\]])
    | \b(?:FastApiMCP|FastMCPOpenAPI|OpenAPIProvider|ToolBinding|from_fastapi|add_mcp_server)\( | \btools_folder=
    | \.add_(?:request|completion)_handler\( | \.request_handlers\[
    """,
    re.VERBOSE | re.MULTILINE,
)
_HINT = re.compile(
    rb"""
      (?:Tool|Toolset|Toolkit|FastMCP|MCPServer|FunctionDeclaration|KernelFunction\w*)(?:\(|\.from_|\.model_validate)
    | ^\s*class\s.*\(.*(?:Tool|Toolkit|Toolset|ToolSpec|Capability)\b | \blist_tools\s*[(=]
    | \b(?:tools|toolsets)\s*=(?!=) | ^\s*@(?:\w+\.)?Tool\b
    | \bimport\b.*\b(?:function_|beta_|mcp_)?tool\b | \bTOOL_SPEC\b | \bconvert_to_openai_
    | \b(?:kernel_function|add_function|add_plugin|ai_function|register_for_llm|register_function)\b | \bfunctions=\[
    | ["'](?:parameters|input_schema|inputSchema|toolSpec|response_(?:json_)?schema)["']\s*: | ["']json_schema["']
    | \b(?:input_schema|inputSchema)\s*=
    | \b(?:response_format|text_format|response_schema|output_type)\s*=\s*[A-Z{] | with_structured_output
    | \bdef\ on_(?:call_tool|read_resource|get_prompt)\(
    | \bfrom\ (?:fast)?mcp\b.*\b(?:ResourceTemplate|Prompt|resource|prompt)\b
    | ^\s*class\s.*\(.*\b(?:FastMCP|MCPServer)\b
    | (?:=|\(|return)\s*[\w.]*(?:\.tool|(?:mcp|server)\.(?:resource|prompt))\s*(?:$|,)
    | ^\s*@[\w.]*(?:(?:llm|openai)_function|ai_callable)\b
    | ^\s*@[\w.]*(?:(?:agent|assistant|llm|controller)\.(?:action|function|skill|ability))\b
    """,
    re.VERBOSE | re.MULTILINE,
)
_OWN_SIGNS = {
    b"pipecat": rb"(?:FunctionSchema|ToolsSchema|LLMContext|NodeConfig|\.register_\w*function)\(|task_messages",
    b"dspy": rb"\b(?:ReAct\w*|CodeAct|RLM)\(",
    b"deepagents": rb"create_deep_agent\(|SubAgentMiddleware\(",
    b"from ag2": rb"\bToolkit\(",
    b"autogen": rb"\bToolkit\(|\bfunctions=(?!None)",
    b"mcpToolTrigger": rb"mcpToolTrigger",
    b".mcp_tool": rb"\.mcp_tool(?:_trigger)?\(",
    b"mcp_server=": rb"\.launch\(|mount_gradio_app\(",
    b"GRADIO_MCP_SERVER": rb"\.launch\(|mount_gradio_app\(",
}
"""Registrations that are too common as words to count outside a file that has the key."""
_BESIDE_PARAMETERS = re.compile(rb"""(?:description|properties|function)["']|\b(?:tool|TOOL)""")
_IMPORT = re.compile(rb"(?:from|import) ([\w.]+)")
FUNCTION_FIELDS = (
    *("func", "fn", "function", "handler", "execute", "executor", "run", "runner", "callback", "callable", "impl"),
    *("implementation", "invoke", "call", "coroutine"),
)
"""What a record of a tool may call its code."""
_TOOL_CLASS = re.compile(rb"\nclass (\w*Tool(?![a-z])\w*)\b(.*(?:\n(?:[ \t)].*)?$)*)", re.MULTILINE)
_FIELD = rb"(?m)(?:^(?: {2,4}|\t)|\bself\._?)(?:%s) *[:=]"
_MODELS = rb"(?i)openai|anthropic|litellm|ollama|genai|groq|mistral|tool_calls|tool_use|(?<![a-z])(?:llm|mcp)(?![a-z])"


class Signs(NamedTuple):
    """Line numbers, in order."""

    lines: list[int]
    """Those that may declare a tool or register one."""
    registering: list[int]
    """Those among them that look like a framework's own calls."""


def find_signs(content: bytes, extra_names: Iterable[bytes] = ()) -> Signs:
    # The key `parameters` is common in code of every kind.
    words = (*_WORDS, b"parameters") if b"parameters" in content and _BESIDE_PARAMETERS.search(content) else _WORDS
    candidates = {line for word in words for line in lines_with(word, content)}
    registering = {start for start, end in candidates if _REGISTRATION.search(content, start, end)}
    registering.update(start for name in extra_names for start, _ in lines_with(name, content))
    for key, pattern in _OWN_SIGNS.items():
        if key in content:
            registering.update(content.rfind(b"\n", 0, found.start()) + 1 for found in re.finditer(pattern, content))
    hints = {start for start, end in candidates if start in registering or _HINT.search(content, start, end)}
    if b"genai" in content:
        # Only there does this common key take plain functions.
        hints.update(start for key in (b'"tools"', b"'tools'") for start, _ in lines_with(key, content))
    return Signs(line_numbers(content, hints | registering), line_numbers(content, registering))


def record_classes(contents: Collection[bytes]) -> set[str]:
    """Classes called `...Tool...` that hold a description and a function, in a project that deals with models.

    Build systems and drawing programs have such classes too.
    """
    found = {
        name.decode()
        for content in contents
        for name, body in (_TOOL_CLASS.findall(b"\n" + content) if b"Tool" in content else ())
        if re.search(_FIELD % "|".join(FUNCTION_FIELDS).encode(), body)
        and (re.search(_FIELD % b"desc|description", body) or re.match(rb"\(\w*Tool", body))
    }
    return found if found and any(re.search(_MODELS, content) for content in contents) else set()


def offers_routes(content: bytes) -> bool:
    """Most FastAPI applications beside a server are none of its tools."""
    return any(word in content for word in (b"from_fastapi", b"fastapi_mcp", b"from_openapi", b"OpenAPIProvider"))


def imports_any(content: bytes, is_wanted: Callable[[str], object]) -> bool:
    """Also as a part of a dotted name, as with a vendored copy."""
    return any(is_wanted(part.decode()) for dotted in _IMPORT.findall(content) for part in dotted.split(b"."))
