"""The conclusions that results allow, each decided once and named. Templates only word them."""
