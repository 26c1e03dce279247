"""Middleware that sets the error flag on what a tool has returned."""

from __future__ import annotations

import ast

from schemalint.python.values import Function
from schemalint.readers.frameworks.rewriting import Rewrite
from schemalint.readers.python.definition import Definition

_FLAGS = ("is_error", "isError")


def flagging(hook: Function) -> list[Rewrite]:
    """What an `on_call_tool` means for the server's tools."""
    module = hook.scope.module

    def rewrite(tool: Definition) -> Definition:
        tool.profile = tool.profile._replace(flags_results=True)
        tool.dependencies.add(module.path)
        return tool

    nodes = list(ast.walk(hook.node))
    named = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    helpers = (node for node in ast.walk(module.tree) if isinstance(node, ast.FunctionDef) and node.name in named)
    sets_flag = any(_sets_flag(node) for function in (hook.node, *helpers) for node in ast.walk(function))
    return [rewrite] if sets_flag or _refuses_result(nodes) else []


def _sets_flag(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in _FLAGS and isinstance(node.ctx, ast.Store)


def _refuses_result(nodes: list[ast.AST]) -> bool:
    """Whether it raises, or makes a flagged result, after a test of what the tool gave."""
    results: set[str] = set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Await(ast.Call(ast.Name("call_next")))):
                results.add(name)
            case ast.Assign([ast.Name(name)], value) | ast.For(ast.Name(name), value) if _uses(value, results):
                results.add(name)
    branches = (node for node in nodes if isinstance(node, ast.If) and _uses(node.test, results))
    inner = (node for branch in branches for node in ast.walk(branch))
    return any(isinstance(node, ast.Raise) or (isinstance(node, ast.keyword) and node.arg in _FLAGS) for node in inner)


def _uses(expression: ast.AST, variables: set[str]) -> bool:
    return any(isinstance(node, ast.Name) and node.id in variables for node in ast.walk(expression))
