"""`python -m cavegen` is the `cavegen` command."""

from cavegen.cli import main

if __name__ == "__main__":
    main(prog_name="cavegen")
