"""Every option, declared once with its type, bounds and help. Python, the command line and pricevane.toml read these.

Nothing here imports a numerical library, so that `pricevane --help` is quick.
"""
