"""The cellular automaton: rules, the bit-packed grid, the random fill and stepping. It knows arrays, not files."""
