"""The tests by which a handler decides whether it may act, and for whom."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from schemalint.catalog.words import is_listed, words
from schemalint.flow.facts.effects import MUTATIONS, group_of
from schemalint.flow.facts.statements import is_database_method, statements
from schemalint.flow.facts.survey import Survey, encloses, parameters_behind, span_of, whole_parameter
from schemalint.flow.facts.syntax import exits, name_words, outline, root_name, spoken_name, words_in
from schemalint.flow.limits import MAX_HELPER_DEPTH
from schemalint.flow.summaries.events import Called, Compared, Event, Summary, Tested
from schemalint.flow.syntax import kept_on_node, nodes_in, nodes_of
from schemalint.model.handler import Condition, Effect
from schemalint.model.tool import Tool


class _Test(NamedTuple):
    """A condition as its own function shows it."""

    summary: Summary
    event: Event
    condition: Condition
    stops: bool = True
    """It can end the function. Any other test counts only if it encloses a change."""


def find_conditions(survey: Survey, effects: tuple[Effect, ...], tool: Tool) -> tuple[Condition, ...]:
    near = {survey.root: 0}
    for summary, (caller, _) in survey.callers.items():
        if near.get(caller, MAX_HELPER_DEPTH) < MAX_HELPER_DEPTH:
            near[summary] = near[caller] + 1
    acts = [effect.span for effect in effects if effect.kind in MUTATIONS]

    def conditions(tests: list[_Test]) -> list[Condition]:
        binding = (test for test in tests if test.stops or any(encloses(span_of(test.event), act) for act in acts))
        fitting = (it for it in binding if all(_names_owner(survey.symbols.name(name)) for name in it.condition.trusts))
        return [_with_parameters(survey, test) for test in fitting]

    found = conditions(survey.gather(_checks_in, near))
    # Plain tests are many and costly. Once one reads state, the rules learn nothing from more, unless a role is tested.
    takes_role = _takes(tool, "authority.roles")
    for summary in near:
        if not takes_role and any(condition.reads_state for condition in found):
            break
        found += conditions(survey.gather(_tests_in, [summary]))
    return tuple(dict.fromkeys(found))


def mentions_owner(survey: Survey, tool: Tool) -> bool:
    return _takes(tool, "authority.ids") and any(_mentions_owner(each.site.node) for each in survey.callers)


@kept_on_node
def _mentions_owner(function: ast.AST) -> bool:
    """In a name, a key or a piece of SQL. A dispatcher's other branches count too, which errs towards a note."""
    for node in nodes_of(function):
        text = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "arg", None)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names = re.findall(r"^\w+$|\w+(?= ?=)", node.value[:500])
        else:
            names = [text] if text else []
        if any(_names_owner(name) or _checks_owner(name) or name == "deps" for name in names):
            return True
    return False


def _takes(tool: Tool, key: str) -> bool:
    """Whether a word of this list is in the name of a parameter."""
    properties = tool.input_schema.get("properties")
    names = properties if isinstance(properties, dict) else ()
    return any(not words(key).isdisjoint(name_words(str(name))) for name in names)


def _with_parameters(survey: Survey, test: _Test) -> Condition:
    """A test that depends on no argument is about those behind the record that a caller hands in for it."""
    if test.condition.parameters:
        return test.condition
    callers = list(survey.stack(test.summary, test.event))[1:]
    behind = (parameters_behind(caller, step.site.node) for caller, step in callers)
    return test.condition._replace(parameters=next(filter(None, behind), ()))


def _checks_in(summary: Summary) -> Iterator[_Test]:
    """The ownership checks, and the checks that are left to a library."""
    if any(_calls_owner_check(event.site.node) for event in summary.events_of(Tested)):
        yield from (test for test in _tests_in(summary) if test.condition.is_about_caller)
    for comparison in summary.events_of(Compared):
        if condition := _of_comparison(summary, comparison):
            yield _Test(summary, comparison, condition)
    for call in summary.events_of(Called):
        if _may_check(call.method) and (condition := _of_call(summary, call)):
            yield _Test(summary, call, condition)


def _tests_in(summary: Summary) -> Iterator[_Test]:
    for test in summary.events_of(Tested):
        node = test.site.node
        if isinstance(node, (ast.If, ast.Assert)) and (condition := _of_test(summary, test, node.test)):
            yield _Test(
                summary, test, condition, isinstance(node, ast.Assert) or exits(node.body) or exits(node.orelse)
            )


@kept_on_node
def _calls_owner_check(statement: ast.AST) -> bool:
    parts = _parts(statement.test) if isinstance(statement, (ast.If, ast.Assert)) else ()
    return any(
        isinstance(part, (ast.Call, ast.Attribute, ast.Await)) and _checks_owner(spoken_name(part)) for part in parts
    )


def _of_test(summary: Summary, event: Tested, test: ast.expr) -> Condition | None:
    parts = () if len(event.subject.constants or ()) == 1 else _telling_parts(summary.site.node, test)
    if not parts:
        return None
    return Condition(
        event.site.module.span(test),
        parameters_behind(summary, test),
        reads_state=any(_reads_state(summary, part) for part in parts),
        is_about_caller=_calls_owner_check(event.site.node),
    )


@lru_cache(maxsize=1024)
def _telling_parts(function: ast.AST, test: ast.expr) -> tuple[ast.expr, ...]:
    """Those that ask for more than presence; none if the test is about how a call went."""
    parts = tuple(part for part in _parts(test) if not _asks_for_presence(function, part))
    named = words_in(inner for part in parts for inner in nodes_in(part))
    return parts if named.isdisjoint(words("code.call_outcomes")) else ()


def _parts(test: ast.expr) -> Iterator[ast.expr]:
    pending = [test]
    for node in pending:
        if isinstance(node, ast.BoolOp):
            pending += node.values
        elif isinstance(node, ast.UnaryOp):
            pending.append(node.operand)
        else:
            yield node


def _asks_for_presence(function: ast.AST, test: ast.expr) -> bool:
    """Whether it only asks if an argument was given or a record exists."""
    if isinstance(test, ast.Compare):
        other = test.comparators[0]
        if isinstance(test.ops[0], (ast.In, ast.NotIn)):
            is_id = not words("authority.ids").isdisjoint(name_words(spoken_name(test.left))[-1:])
            return is_id and isinstance(other, ast.Name) and other.id not in outline(function).assigned
        return isinstance(other, ast.Constant) and other.value is None and isinstance(test.left, ast.Name)
    if isinstance(test, ast.Name):
        values = outline(function).assigned.get(test.id, [])
        is_verdict = not words("authority.checking_verbs").isdisjoint(name_words(test.id))
        return not is_verdict and all(_loads(value) for value in values)
    return isinstance(test, ast.Call) and spoken_name(test.func) in ("isinstance", "exists", "strip", "hasattr")


def _loads(node: ast.expr) -> bool:
    call = node.value if isinstance(node, ast.Await) else node
    return isinstance(call, ast.Call) and not words("code.lookups").isdisjoint(name_words(spoken_name(call.func)))


def _reads_state(summary: Summary, test: ast.expr) -> bool:
    """Whether it looks at more than arguments, constants and the built-in functions."""
    for node in outline(summary.site.node).sources(test):
        if isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
            name = root_name(node)
            given = summary.parameters.get(name)
            if not (given and given.parameters) and name not in ("len", "int", "float", "abs", "str", "re", ""):
                return True
    return False


def _of_comparison(summary: Summary, event: Compared) -> Condition | None:
    """A record's owner is compared with the current user."""
    node = event.site.node
    if not isinstance(node, ast.Compare) or event.right.constants or event.left.constants:
        return None
    sides = ((node.left, node.comparators[0], event.right), (node.comparators[0], node.left, event.left))
    for owner, user, data in sides:
        if not _names_owner(spoken_name(owner)) or whole_parameter(event.left if data is event.right else event.right):
            continue
        if not _is_of_record(summary, owner):
            continue
        claimed = whole_parameter(data)
        is_gate = isinstance(event.operator, (ast.NotEq, ast.NotIn)) and _is_refusal(summary, node)
        if claimed and is_gate:
            return Condition(span_of(event), parameters_behind(summary, owner), True, True, (claimed,))
        if not claimed and (is_gate or names_self(summary, user)):
            return Condition(span_of(event), parameters_behind(summary, owner), True, True)
    return None


def _is_of_record(summary: Summary, owner: ast.expr) -> bool:
    """Whether it comes from what the function was given. `self.config.account_id` is a setting, and owns nothing."""
    given = summary.parameters.keys() - {"self", "cls"}
    return not given.isdisjoint(outline(summary.site.node).variables_behind(owner))


def _is_refusal(summary: Summary, test: ast.expr) -> bool:
    statements = (node for node in outline(summary.site.node).following if isinstance(node, ast.If))
    return any(exits(node.body) and test in _parts(node.test) for node in statements)


@lru_cache(maxsize=4096)
def _may_check(method: str) -> bool:
    is_telling = not words("code.lookups", "authority.checking_verbs").isdisjoint(name_words(method))
    return is_telling or _checks_owner(method) or is_database_method(method)


def _of_call(summary: Summary, call: Called) -> Condition | None:
    """A check that a library or the database makes."""
    node = call.site.node
    filters = " ".join(statement.filter for statement in statements(call))
    if filters:
        columns = re.findall(r"(\w+)\s*(?:[=<>]|in\b)", filters, re.IGNORECASE)
        # The values may be gathered in a list beforehand, so any use of the caller in the function will do.
        is_owned = any(map(_names_owner, columns)) and (
            names_self(summary, node) or _is_told_caller(summary, summary.parameters)
        )
        if is_owned or len(columns) > 1:
            return Condition(span_of(call), parameters_behind(summary, node), True, is_owned)
    elif isinstance(node, ast.Call):
        name = name_words(call.method)
        is_owned = (_checks_owner(call.method) and not _grants(name)) or (
            not words("code.lookups").isdisjoint(name)
            and any(_filters_by_caller(summary, given) for given in node.keywords)
        )
        is_check = name[:1] and name[0] in words("authority.checking_verbs") and group_of(call) is None
        if is_owned or (is_check and len(name) > 1):
            return Condition(span_of(call), parameters_behind(summary, node), True, is_owned)
    return None


def _filters_by_caller(summary: Summary, given: ast.keyword) -> bool:
    """A user whom the model names is the subject of the look-up, and not the caller."""
    return (
        _names_owner(given.arg or "")
        and names_self(summary, given.value)
        and not parameters_behind(summary, given.value)
    )


def _grants(name: tuple[str, ...]) -> bool:
    """`authorize_payment` and `authorize_security_group_ingress` are acts; `authorize_user` is a check."""
    about_caller = words("authority.owners", "authority.selves", "authority.ownership_checks")
    verbs = words("authority.ownership_checks") & words("authority.checking_verbs")
    return len(name) > 1 and name[0] in verbs and about_caller.isdisjoint(name[1:])


@lru_cache(maxsize=4096)
def _names_owner(name: str) -> bool:
    """`owner`, `user_id`, `created_by`."""
    parts = [word for word in name_words(name) if word not in ("id", "ids", "name", "email")]
    *_, before, last = ["", "", *parts]
    # `group_by`, `sorted_by` and `orders_by_id` name no person.
    is_done = before.endswith(("ed", "en", "ade", "ent", "eld", "aid")) and not is_listed(before, "authority.arranging")
    return last in words("authority.owners") or (last == "by" and is_done)


def names_self(summary: Summary, node: ast.AST) -> bool:
    nodes = outline(summary.site.node).sources(node)
    # What `make_request()` returns is a reply, where `request.user` is the caller.
    is_fetched = any(isinstance(it, ast.Call) and name_words(spoken_name(it))[-1:] == ("request",) for it in nodes)
    if not words("authority.selves").isdisjoint(words_in(nodes) - ({"request"} if is_fetched else set())):
        return True
    return _is_told_caller(summary, (inner.id for inner in nodes if isinstance(inner, ast.Name)))


def _is_told_caller(summary: Summary, names: Iterable[str]) -> bool:
    """A helper is told who the user is through a parameter that the model does not fill."""
    given = ((name, summary.parameters.get(name)) for name in names)
    return any(data and not data.parameters and _names_owner(name) for name, data in given)


@lru_cache(maxsize=4096)
def _checks_owner(function: str) -> bool:
    """`assert_owner`, `can_access`, `owns`."""
    name = name_words(function)
    if words("authority.ownership_checks").isdisjoint(name):
        return False
    return not words("authority.checking_verbs").isdisjoint(name) or name[0] in ("owns", "belongs")
