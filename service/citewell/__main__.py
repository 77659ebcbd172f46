"""`python -m citewell`."""

from citewell.cli import main

main()
