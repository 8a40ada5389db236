"""What "Send" is to do, as a block, a scenario, a link or the form gives it."""
