"""Running the templates: Jinja's sandbox, what templates are given, and sections in Markdown."""
