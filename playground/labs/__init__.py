"""A lesson's `playground` blocks, and the labs that a goal makes of them."""
