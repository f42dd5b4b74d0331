"""Simulations: any pattern under any rule, on a board or the unbounded plane, with or without cell division."""
