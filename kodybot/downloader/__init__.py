"""Everything below the middlewares: one paced, recorded exchange with a server."""
