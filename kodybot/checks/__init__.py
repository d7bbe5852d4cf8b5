"""The catalogue of checks: small pure functions from what was read to what is wrong with it."""
