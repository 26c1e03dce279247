"""The classes of the tool objects that frameworks hand back, so that `isinstance` can be decided."""

from __future__ import annotations

from functools import cache

from schemalint.python.values import Native, Value, options
from schemalint.readers.python.definition import Definition

_LANGCHAIN = ("langchain", "langchain_core", "langchain_classic", "langchain_community")
_DECORATORS = {
    "agent_framework.ai_function": "AIFunction",
    "agent_framework.tool": "FunctionTool",
    "agents.function_tool": "FunctionTool",
    "agents.handoff": "Handoff",
    "agents.tool": "FunctionTool",
    "agno.tool": "Function",
    "anthropic.beta_async_tool": "BetaAsyncFunctionTool",
    "anthropic.beta_tool": "BetaFunctionTool",
    "autogen.tool": "Tool",
    "claude_agent_sdk.tool": "SdkMcpTool",
    "claude_code_sdk.tool": "SdkMcpTool",
    "crewai.tool": "Tool",
    "haystack.create_tool_from_function": "Tool",
    "haystack.tool": "Tool",
    "smolagents.tool": "Tool",
    "strands.tool": "DecoratedFunctionTool",
    # Which subclass it is depends on the options.
    **{f"{package}.tool": "BaseTool" for package in _LANGCHAIN},
}
_BASES = {
    "autogen_core.FunctionTool": "BaseTool",
    "crewai.Tool": "BaseTool",
    "fastmcp.FunctionTool": "Tool",
    "fastmcp.TransformedTool": "Tool",
    "google.FunctionTool": "BaseTool",
    "google.LongRunningFunctionTool": "FunctionTool",
    "haystack.ComponentTool": "Tool",
    "llama_index.FunctionTool": "BaseTool",
    "strands.DecoratedFunctionTool": "AgentTool",
    "strands.PythonAgentTool": "AgentTool",
    **{f"{package}.{name}": "BaseTool" for package in _LANGCHAIN for name in ("StructuredTool", "Tool")},
}


def with_classes(made: Value, maker: str) -> Value:
    """Tell the tools that a framework's call gives, at once or as a decorator, which classes they are of."""
    if not (classes := _classes(maker)):
        return made
    if isinstance(made, Native) and maker in _DECORATORS:
        return type(made)(lambda call: with_classes(made.run(call), maker))
    for option in options(made):
        # A tool that is only passed through keeps its own.
        if isinstance(option, Definition) and not option.classes:
            option.classes = classes
    return made


@cache
def _classes(maker: str) -> frozenset[str]:
    """A class makes its own objects, also through a method such as `from_function`."""
    package, _, rest = maker.partition(".")
    name: str | None = _DECORATORS.get(maker, rest.partition(".")[0])
    names = []
    while name and name[0].isupper():
        names.append(name)
        name = _BASES.get(f"{package}.{name}")
    packages = _LANGCHAIN if package in _LANGCHAIN else (package,)
    return frozenset(f"{each}.{name}" for each in packages for name in names)
