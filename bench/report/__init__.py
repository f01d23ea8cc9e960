"""A stored run as a page, Markdown, LaTeX, figures and terminal text. No torch, no Ray."""
