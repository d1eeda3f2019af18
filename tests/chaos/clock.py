"""`python -m tests.chaos.clock COMMAND...` is `domainseal COMMAND...` on the one clock of a run."""

from config.cli import main
from config.local.folder import DataFolder
from sandbox.clock import SharedClock


def shared_clock():
    return SharedClock(DataFolder.from_environment().clock)


# The second name is this module's in the web server's workers, which are spawned rather than forked.
if __name__ in ("__main__", "__mp_main__"):
    shared_clock().follow()
if __name__ == "__main__":
    main()
