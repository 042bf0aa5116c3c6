"""From results to a page, a PDF and scripts. Nothing here computes a statistic."""
