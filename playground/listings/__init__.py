"""A request as code (curl, Python, TypeScript), and the sandbox's code that answers it."""
