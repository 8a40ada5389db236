"""The demonstration OAuth parties. Their keys are made at each start and guard nothing real."""
