"""Keeps the translations in parley/locale/ up to date, without gettext. Not part of the wheel."""
