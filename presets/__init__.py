"""The preset recipes and patterns, as data files."""
