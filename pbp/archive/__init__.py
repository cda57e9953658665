"""A campaign, or any threads, as a site that needs no server."""
