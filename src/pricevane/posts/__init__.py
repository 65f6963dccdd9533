"""Signals from posts: price quotations, and the nowcast made from them."""
