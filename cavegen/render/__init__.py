"""Caves as pictures: on a terminal, in tiles, and in motion."""
