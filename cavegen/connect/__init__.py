"""What makes rock playable: flood fill, tunnels, passage width, walking distance. It knows arrays, not files."""
