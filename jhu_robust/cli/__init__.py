"""The command line: one module per command, and the only code that exits or draws progress.

Commands import the library inside their bodies, which keeps `--help` quick.
"""
