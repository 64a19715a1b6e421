"""`python -m weighin`."""

from weighin.cli import main

if __name__ == "__main__":
    main()
