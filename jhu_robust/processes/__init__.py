"""Starts child processes, and spares them their slow imports by forking them from a server."""
