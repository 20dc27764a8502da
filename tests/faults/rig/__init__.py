"""What the tests of faults share: a disk, a machine, clients, their history and its checkers."""
