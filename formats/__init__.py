"""Reads and writes course folders, question banks and spreadsheets, without a database."""
