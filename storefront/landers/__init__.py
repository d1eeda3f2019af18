"""The sale page at a name's own host. Crawlers hammer these, so they are served from memory."""
