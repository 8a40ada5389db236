"""The learner's pages, and the completion, grades and certificates behind them."""
