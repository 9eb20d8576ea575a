"""Turn what is known of each site into rows."""
