"""KodyBot reads and checks advertisers' sites."""
