# `files` also takes names without a suffix, which may be Python scripts, the files that pin a framework, and the
# languages in which `unread-source` looks for tools.
# Batches run one after another: each reads the whole project, and two must not fix the same file at once.
- id: schemalint
  name: schemalint
  description: Lint the tools that you give to language models.
  entry: schemalint check --force-exclude
  language: python
  files: &sources (?i)(\.(pyw?|ipynb|jsonc?|jsonl|ndjson|ya?ml|[cm]?[jt]s|[jt]sx|go|rs|java|kts?|scala|[cf]s|rb|php|swift|dart|ex|cc?|cpp)|(^|/)([^./]+|pyproject\.toml|requirements\.txt|setup\.cfg|(uv|poetry|pdm|Pipfile)\.lock))$
  require_serial: true

- id: schemalint-fix
  name: schemalint --fix
  description: Apply schemalint's safe fixes, and report what remains.
  entry: schemalint check --fix --force-exclude
  language: python
  files: *sources
  require_serial: true
