"""Runs what is in deploy/, with the tools that docs/contributor/README.md lists taken from PATH."""
