"""Calls that the network loses."""

from contextlib import contextmanager


@contextmanager
def cut_off(visitor, method, *, arrives=False):
    """The page gets no reply to this call over HTTP. If it `arrives`, the service still acts."""

    def cut(route):
        if arrives:
            route.fetch()
        route.abort()

    visitor.page.route(f"**/{method}", cut)
    yield
    visitor.page.unroute_all(behavior="wait")
