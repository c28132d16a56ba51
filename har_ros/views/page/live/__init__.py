"""The running nodes, as a page. `nodes/clients/live_page.py` feeds it."""
