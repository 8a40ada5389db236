"""The help desk's data. A real one would keep it in a database."""

from pydantic import BaseModel


class Ticket(BaseModel):
    id: int
    title: str
    priority: str = "normal"
    status: str = "open"
    resolution: str = ""


tickets: dict[int, Ticket] = {}
# Remarks for the person at the desk, by ticket id.
asides: dict[int, list[str]] = {}


def add_ticket(title: str, priority: str = "normal") -> Ticket:
    ticket = Ticket(id=len(tickets) + 1, title=title, priority=priority)
    tickets[ticket.id] = ticket
    asides[ticket.id] = []
    return ticket


add_ticket("Printer jams")
add_ticket("VPN drops every hour", "high")
add_ticket("Mouse is missing", "low").status = "closed"
asides[1] += ["Third jam this week.", "The spare is in room 12."]
