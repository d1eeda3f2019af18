"""`python -m tests.chaos.clock COMMAND...` is `domainseal COMMAND...` on the one clock of a run."""

from config.cli import main
from config.local.folder import DataFolder
from sandbox.clock import SharedClock


def shared_clock():
    return SharedClock(DataFolder.from_environment().clock)


if __name__ == "__main__":
    shared_clock().follow()
    main()
