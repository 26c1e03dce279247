"""The language server. The modules of this package need the `lsp` extra."""
