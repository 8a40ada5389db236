"""The code that sends a request, in Python and TypeScript, and the code that answers it."""
