"""`python -m crowd_perception`, which is also how torchrun starts the command."""

from crowd_perception.cli import main

main()
