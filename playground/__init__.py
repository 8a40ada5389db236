"""An MCP client that records and explains its messages, and the labs and exercises judged on them.

"Send" goes from views through setups (what to send), client (sending it, as exchanges), verdicts
(what they meant) and labs (whether they meet a goal), and comes back as a diagram.
"""
