"""`python -m formantstat`."""

from formantstat.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
