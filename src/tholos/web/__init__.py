"""The web app. A route reads its request, calls its feature's functions and draws a page.

No route opens a transaction. Runs advance on a thread apart from the server's (`app/background/`).
"""
