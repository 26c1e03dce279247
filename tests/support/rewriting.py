"""Seeded rewrites of Python source that change nothing it does."""

import ast
import io
import tokenize

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BINDERS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)


def reformatted(source, random):
    """With new quotes and brackets, no old comment, and line breaks and comments inside brackets."""
    text = ast.unparse(ast.parse(source))
    lines = text.split("\n")
    depth, strings, breaks = 0, 0, []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        strings += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        if token.type == tokenize.OP and not strings:
            depth += (token.string in "([{") - (token.string in ")]}")
            if depth and token.string in ("(", "[", "{", ",", ":", "=") and random.random() < 0.3:
                breaks.append(token.end)
    for line, column in reversed(breaks):
        gap = random.choice(["\n", "\n\n\t", "  # größer\n    "])
        lines[line - 1] = lines[line - 1][:column] + gap + lines[line - 1][column:]
    return "\n" * random.randrange(3) + "\n".join(lines) + "\n"


def with_locals_renamed(source, random):
    """Parameters keep their names, since callers and the model see those."""
    tree = ast.parse(source)
    for function in _outermost_functions(tree):
        nodes = [node for statement in function.body for node in ast.walk(statement)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)} - _kept(function)
        new = {old: f"v{random.randrange(10**9)}" for old in sorted(assigned)}
        for name in names:
            name.id = new.get(name.id, name.id)
    return ast.unparse(tree)


def _outermost_functions(node):
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, FUNCTIONS) else _outermost_functions(child)


def _kept(function):
    """The names that something other than a plain assignment binds."""
    kept = set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            kept.add(node.arg)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            kept.update(node.names)
        elif isinstance(node, ast.alias):
            kept.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, BINDERS):
            kept.add(node.name)
        if isinstance(node, ast.ClassDef):
            kept.update(name.id for name in ast.walk(node) if isinstance(name, ast.Name))
    return kept
