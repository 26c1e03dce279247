"""A `raise` after branches that take every word that a regular expression lets through."""

from __future__ import annotations

import ast

from schemalint.flow.facts.survey import Survey, enclosing
from schemalint.flow.facts.syntax import exits, outline
from schemalint.flow.guards.patterns import words_of_group
from schemalint.flow.summaries.events import Entered, Raised, Summary


def is_exhausted(survey: Survey, summary: Summary, event: Raised) -> bool:
    helper = summary.site.node
    if event.block or not isinstance(helper, ast.FunctionDef) or event.site.node is not helper.body[-1]:
        return False
    tests = [step.test for step in helper.body if isinstance(step, ast.If) and exits(step.body)]
    if not tests:
        return False
    names = [each.arg for each in helper.args.args if each.arg not in ("self", "cls")]

    def is_taken(caller: Summary, call: Entered) -> bool:
        return any(
            all(any(_holds(test, name, word) for test in tests) for word in words)
            for name, given in zip(names, getattr(call.site.node, "args", ()), strict=False)
            if name not in outline(helper).assigned and (words := _captured(caller, call, given))
        )

    return is_taken(*survey.callers[summary]) and all(
        is_taken(caller, call) for caller, call in survey.events(Entered) if call.summary is summary
    )


def _captured(caller: Summary, call: Entered, given: ast.expr) -> list[str]:
    """What `found.group(2)` may be, inside an `if` that directly follows the match."""
    match given:
        case ast.Call(ast.Attribute(ast.Name(found), "group"), [ast.Constant(int(number))]):
            function = outline(caller.site.node)
            earlier = (value for value in function.assigned.get(found, ()) if value.lineno <= given.lineno)
            latest = max(earlier, key=lambda value: value.lineno, default=None)
            after = [then for step, then in function.following.items() if getattr(step, "value", None) is latest]
            match latest:
                case ast.Call(
                    ast.Attribute(ast.Name("re"), "match" | "fullmatch" | "search"), [ast.Constant(str(pattern)), _], []
                ) if any(block.node in after for block in enclosing(call)):
                    return words_of_group(pattern, number)
    return []


def _holds(test: ast.expr, name: str, word: str) -> bool:
    """False also where it is not known."""
    match test:
        case ast.BoolOp(ast.Or(), parts):
            return any(_holds(part, name, word) for part in parts)
        case ast.Compare(ast.Name(tested), [ast.Eq()], [ast.Constant(value)]):
            return tested == name and word == value
        case ast.Compare(ast.Name(tested), [ast.In()], [ast.Tuple(values) | ast.List(values) | ast.Set(values)]):
            return tested == name and any(isinstance(each, ast.Constant) and each.value == word for each in values)
        case ast.Call(ast.Attribute(ast.Name(tested), "startswith"), [ast.Constant(str(start))]):
            return tested == name and word.startswith(start)
    return False
