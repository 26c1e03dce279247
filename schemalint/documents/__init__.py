"""JSON and YAML files as plain values, with the position of each value on demand."""

from schemalint.documents.document import Document, Node
from schemalint.documents.json_document import JsonDocument

__all__ = ["Document", "Node", "parse_document"]

_JSON_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson")
_YAML_SUFFIXES = (".yaml", ".yml")


def parse_document(path: str, text: str) -> Document:
    """Parse by the suffix, or else by the first character. Raises `InputError` for bad syntax or a passed limit."""
    name = path.lower()
    opens_as_json = text.lstrip().startswith(("{", "[", "//", "/*"))
    if name.endswith(_JSON_SUFFIXES) or (opens_as_json and not name.endswith(_YAML_SUFFIXES)):
        return JsonDocument(path, text)
    from schemalint.documents.yaml_document import YamlDocument

    return YamlDocument(path, text)
