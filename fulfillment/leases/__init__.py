"""A lease from month to month, and the name that its buyer uses meanwhile."""
