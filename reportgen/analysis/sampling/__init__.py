"""Which rows go where, drawn as R draws them."""
