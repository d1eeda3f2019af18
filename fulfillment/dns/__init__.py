"""Where names point: changing their nameservers, the zones that the shop serves, and the check of both."""
