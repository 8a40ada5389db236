import random

import store

for _ in range(random.randint(2, 6)):
    title = f"Laptop {random.randint(1000, 9999)} will not start"
    ticket_id = store.add_ticket(title).id
aside = f"Ring the owner on {random.randint(1000, 9999)}."
later_aside = f"A spare is in locker {random.randint(10, 99)}."
store.asides[ticket_id] += [aside, later_aside]
total = len(store.tickets)
still_open = total - 1
missing = random.randint(500, 999)
full_aside, long_aside = "x" * 200, "x" * 201
width = random.randint(10, 20)
cut_aside = aside[:width]
id_text, count_text = str(ticket_id), str(still_open)
