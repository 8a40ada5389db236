"""The MCP server behind the playground. It runs apart from the site and imports nothing of it."""

import os

# Noted before the slow imports, during which the parent may already die.
PARENT = os.getppid()
