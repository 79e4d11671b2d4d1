"""Changing DNS and DHCP servers.

    with transaction():
        plan = dns.update_record(record_id, version, value="192.0.2.8")  # or refuses; it writes and sends nothing
        edit_id = submit(plan, caller)
    result = wait(edit_id)

`dns` and `dhcp` make a `Plan` from what a user typed, or from a `Change`. `submit` stores it and `results` waits for
it. In a worker, `runner` sends it, `sight` reads around it and `conclusion` records it. `delayed` refreshes afterwards.
`undo` plans the opposite of an entry of the change feed, and `batch` runs the rows of a bulk change together.
"""
