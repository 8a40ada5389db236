"""An MCP client that records and explains its messages, and the labs judged on them.

A block (blocks), a form (forms) or a link gives a set-up (setups). "Send" starts a run (flows),
which may wait and go on later (moves). The client records its exchanges; verdicts, mistakes and
goals read them, and diagram draws them.
"""
