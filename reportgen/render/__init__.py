"""Turning results into a page, a PDF, scripts and notebooks. Nothing here computes a statistic.

These words have one meaning throughout the package:

- The *statement* is the students' edition of the lab, which has the questions but no answers. The *solution* has both.
- A *shipped* template comes with reportgen. A *user's* template comes from the project, and may replace a shipped one.
- A *panel* is one plot. A *figure* is one or several panels under a caption.
- A *listing* is a block of R or Python code in the lab.
- A *marker* is a score that is not a probability, such as the result of a blood test.
- `words` is the content of words.toml: the short French texts that Python code needs, by key.
"""
