"""The constants that a handler compares a string argument with, and whether it refuses the rest."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable

from schemalint.flow import marks
from schemalint.flow.data import Data
from schemalint.flow.events import Compared, Read, Returned, Run, Tested
from schemalint.flow.facts.messages import failure_messages
from schemalint.flow.facts.survey import Survey, span_of, whole_parameter
from schemalint.flow.facts.syntax import Outline, contains, deciders, exits, outline, root_name
from schemalint.flow.syntax import nodes_in
from schemalint.model.handler import Choice
from schemalint.model.records import NamedTuple


class _Match(NamedTuple):
    event: Compared | Read
    subject: Data
    values: tuple[str, ...]
    closed: bool
    is_whole: bool
    """It lists every value by itself, as an allowlist does, and is no link in a chain."""
    takes_others: bool


class _Ends:
    """How the branches of a run end."""

    def __init__(self, run: Run) -> None:
        self._function = run.site.node
        self._returned = {event.site.node: event.value for event in run.events_of(Returned)}

    def refuses(self, start: ast.stmt | None) -> bool:
        """Whether the code from this statement on ends in a failure, with no further test."""
        end = outline(self._function).next_decision(start)
        if isinstance(end, ast.Raise) or (isinstance(end, ast.Assert) and end is start):
            return True
        return end is not None and end in self._returned and bool(failure_messages(self._returned[end]))


def find_choices(survey: Survey) -> tuple[Choice, ...]:
    found = survey.gather(_choices_in)
    # After `key in TABLE`, that test says what becomes of other values, and a helper's `TABLE[key]` does not.
    tested = {(choice.parameter, choice.values) for choice, is_lookup in found if not is_lookup}
    best: dict[str, Choice] = {}
    for choice, is_lookup in found:
        if is_lookup and (choice.parameter, choice.values) in tested:
            continue
        rival = best.get(choice.parameter, choice)
        best[choice.parameter] = max(rival, choice, key=lambda one: (one.closed, len(one.values)))
    return tuple(best.values())


def _choices_in(run: Run) -> list[tuple[Choice, bool]]:
    """Each with whether it rests on look-ups alone."""
    comparisons = [event for event in run.events_of(Compared) if event.left.level or event.right.level]
    reads = [event for event in run.events_of(Read) if event.key.taints]
    if not (comparisons or reads):
        return []
    ends = _Ends(run)
    candidates = [_compared(run, event, ends) for event in comparisons]
    # After `key in TABLE`, that test says what becomes of other values, and `TABLE[key]` does not.
    tested = {(match.subject.parameters, match.values) for match in candidates if match}
    lookups = (_looked_up(run, event, ends) for event in reads)
    candidates += [match for match in lookups if match and (match.subject.parameters, match.values) not in tested]
    matches: dict[str, list[_Match]] = defaultdict(list)
    for match in filter(None, candidates):
        matches[match.subject.taints[0].parameter].append(match)
    return [
        (_choice(parameter, found), all(type(match.event) is Read for match in found))
        for parameter, found in matches.items()
    ]


def _choice(parameter: str, matches: list[_Match]) -> Choice:
    # Values that an earlier test has dealt with never get to the allowlist, but they are valid too.
    end = next((index for index, match in enumerate(matches) if match.closed and match.is_whole), len(matches))
    matches = matches[: end + 1]
    return Choice(
        parameter,
        tuple(dict.fromkeys(value for match in matches for value in match.values)),
        span_of(matches[0].event),
        closed=any(match.closed for match in matches),
        folds_case=any(taint.marks & marks.CASE_FOLDED for match in matches for taint in match.subject.taints),
        takes_others=matches[-1].takes_others,
    )


def _compared(run: Run, event: Compared, ends: _Ends) -> _Match | None:
    is_equality = isinstance(event.operator, (ast.Eq, ast.NotEq))
    subject, other = (event.right, event.left) if is_equality and event.right.taints else (event.left, event.right)
    if not whole_parameter(subject):
        return None
    is_membership = isinstance(event.operator, (ast.In, ast.NotIn))
    values = _strings(other.constants) if is_equality else _members(other) if is_membership else ()
    # A test for `..` looks for danger in an open value.
    if not values or ".." in values:
        return None
    hit, miss = _arms(run, event)
    # A refusal of particular values is a denylist.
    if isinstance(hit, (ast.Raise, ast.Assert)):
        return None
    is_negative = isinstance(event.operator, (ast.NotEq, ast.NotIn))
    is_closed = ends.refuses(miss)
    # `if method in ("POST", "PUT"): confirm()` singles out some values of a larger set.
    is_subset = is_membership and not is_negative and miss is None and other.fields is None
    # So does a helper that returns at once for all others.
    is_subset |= is_membership and isinstance(miss, ast.Return) and miss.value is None
    takes_others = is_subset or (not is_closed and _uses(run, miss, getattr(event.site.node, "left", event.site.node)))
    return _Match(event, subject, values, is_closed, is_membership and is_negative, takes_others)


def _looked_up(run: Run, event: Read, ends: _Ends) -> _Match | None:
    values = _members(event.container) if whole_parameter(event.key) and event.container.fields else ()
    if not values:
        return None
    function = outline(run.site.node)
    tests = (test.site.node for test in run.events_of(Tested))
    misses = [
        test.body for test in tests if isinstance(test, ast.If) and _finds_nothing(function, test.test, event.site.node)
    ]
    key, *fallback = getattr(event.site.node, "args", None) or [event.site.node]
    is_alias_table = any(root_name(other) == root_name(key) != "" for other in fallback)
    is_closed = event.required or (not fallback and any(ends.refuses(miss[0]) for miss in misses))
    # Where other values get an answer of their own, the table holds only special cases.
    has_general_case = not is_closed and any(map(exits, misses))
    return _Match(event, event.key, values, is_closed, True, is_alias_table or has_general_case)


def _finds_nothing(function: Outline, test: ast.expr, lookup: ast.AST) -> bool:
    """Whether a test is `not found` or `found is None`, for what this look-up gives."""
    match test:
        case ast.BoolOp(ast.Or(), parts):
            return any(_finds_nothing(function, part, lookup) for part in parts)
        case ast.UnaryOp(ast.Not(), found) | ast.Compare(found, [ast.Is() | ast.Eq()], [ast.Constant(None)]):
            if isinstance(found, ast.Name):
                return lookup in function.assigned.get(found.id, ())
            return lookup is (found.value if isinstance(found, ast.NamedExpr) else found)
    return False


def _uses(run: Run, start: ast.stmt | None, subject: ast.AST) -> bool:
    """Whether the code from this statement on hands the compared variable to a call, or keeps it, as it is."""
    name, function = root_name(subject), outline(run.site.node)
    while isinstance(start, ast.Try):
        start = start.body[0]
    if not name or start is None or isinstance(start, ast.If):
        return False
    end = function.next_decision(start)
    statements = [start]
    while statements[-1] is not end and (following := function.following[statements[-1]]):
        statements.append(following)
    kept = [statement.value for statement in statements if isinstance(statement, (ast.Assign, ast.Return))]
    nodes = (node for value in kept if value for node in nodes_in(value))
    given = [argument for node in nodes if isinstance(node, ast.Call) for argument in node.args]
    return any(value and root_name(value) == name for value in (*kept, *given))


def _members(container: Data) -> tuple[str, ...]:
    """The strings of a collection that holds nothing else, and is no store of records that other code fills."""
    if container.rest or container.keys or container.level or container.names:
        return ()
    if container.fields is not None:
        is_store = any(value.fields for value in container.fields.values()) and any(
            character.isdigit() for key in container.fields for character in str(key)
        )
        return () if is_store else _strings(container.fields)
    constants = [item.constants for item in container.items or ()]
    return _strings(value for values in constants for value in values or [0])


def _strings(values: Iterable[object] | None) -> tuple[str, ...]:
    given = [value for value in values or () if value is not None and value != ""]
    strings = [value for value in given if isinstance(value, str)]
    return tuple(strings) if len(strings) == len(given) else ()


def _arms(run: Run, event: Compared) -> tuple[ast.stmt | None, ast.stmt | None]:
    """The statements that run first if the value is among those compared with, and if it is not."""
    function, node = outline(run.site.node), event.site.node
    statement = deciders(run.site.node).get(node)
    if statement is None:
        return None, None
    if isinstance(statement, ast.Match):
        return None, _fallback(statement) or (function.following[statement] if _all_exit(statement) else None)
    is_positive = isinstance(event.operator, (ast.Eq, ast.In)) != _is_negated(statement.test, node)
    if isinstance(statement, ast.Assert):
        return (None, statement) if is_positive else (statement, None)
    if not is_positive:
        return None, statement.body[0]
    # With `a == "x" and b`, the body also depends on `b`.
    if isinstance(statement.test, ast.BoolOp) and isinstance(statement.test.op, ast.And):
        return None, None
    after = function.following[statement] if exits(statement.body) else None
    return statement.body[0], statement.orelse[0] if statement.orelse else after


def _fallback(statement: ast.Match) -> ast.stmt | None:
    last = statement.cases[-1]
    return last.body[0] if isinstance(last.pattern, ast.MatchAs) and last.pattern.pattern is None else None


def _all_exit(statement: ast.Match) -> bool:
    return all(exits(case.body) for case in statement.cases)


def _is_negated(test: ast.expr, node: ast.AST) -> bool:
    negations = (inner for inner in nodes_in(test) if isinstance(inner, ast.UnaryOp) and isinstance(inner.op, ast.Not))
    return sum(contains(negation, node) for negation in negations) % 2 == 1
