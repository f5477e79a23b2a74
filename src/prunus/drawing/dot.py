"""Text in Graphviz's language."""


def quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even within quotes."""
    visible = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    return '"' + visible.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
