"""The demo game, the studio and the sliding puzzle, built on the public API of cavegen."""
