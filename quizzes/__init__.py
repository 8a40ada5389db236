"""Questions, attempts, marking, review and readiness."""
