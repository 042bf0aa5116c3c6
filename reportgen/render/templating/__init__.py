"""Running the templates: where they are found, what they are given, and how their mistakes are reported."""
