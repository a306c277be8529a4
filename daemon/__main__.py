"""`python -m topicloom.daemon` is the `topicloom` command."""

from topicloom.daemon.cli import main

main()
