"""The pages under /teach/."""
