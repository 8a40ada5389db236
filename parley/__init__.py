"""The site as a whole: its settings, the `parley` command, serving, backups and own data."""
