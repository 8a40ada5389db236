"""The pages under /author/."""
