"""Tables in LaTeX, Markdown and HTML. Nothing in a document is run, included or fetched."""
