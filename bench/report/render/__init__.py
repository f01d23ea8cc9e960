"""Thin renderers that turn a page of blocks into HTML, Markdown, LaTeX and CSV."""
