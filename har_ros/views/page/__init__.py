"""The local page of `har view`. It needs the `view` extra, so import it by name where needed.

`live` and `review` each give `server` their routes. `static/` is what the browser runs.
"""
