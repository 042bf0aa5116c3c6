"""Options and project files. Each option is declared once, in `settings`."""
