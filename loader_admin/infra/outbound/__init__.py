"""Connections to other machines, for fetches, deliveries and notices.

A `Connection` runs one of the `protocols` in a child process. There `guard` sees each socket, whichever library opens
it, and a deadline can end the process, whatever it hangs in.
"""
