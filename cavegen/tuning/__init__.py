"""Measuring caves, and finding the numbers that give the cave you want."""
