"""An MCP client that records and explains its messages, and the labs judged on them.

What to send:   blocks, scenarios and forms each give a set-up (setups).
Sending it:     client/ records exchanges, over the one connection that the relay also uses.
What it meant:  verdicts, negotiation and mistakes read the exchanges, and so do a lab's goals.
Showing it:     display/, for views and for a lesson's page (embed); listings/ writes it as code.
Proving it:     proofs plays a lab's solutions and near misses, through the player.
"""
