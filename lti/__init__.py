"""Parley as an LTI 1.3 tool: launches from an LMS, its class lists and its grade columns."""
