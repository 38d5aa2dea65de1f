"""Runs what is in deploy/, with the tools that docs/deploying.md lists taken from PATH."""
