"""The rules of the game and of the puzzle. Nothing here draws, so all of it runs without arcade or a window."""
