#!/usr/bin/env python
"""`python manage.py X` is `parley X`."""

from parley.cli import main

if __name__ == "__main__":
    main()
