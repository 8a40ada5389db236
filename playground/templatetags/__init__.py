"""The playground's template filter."""
