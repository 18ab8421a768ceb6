"""Views of a result: terminal, JSON, CSV, Markdown, HTML, LaTeX and plots."""
