"""The steps of a store audit. Each fetches, and hands facts to checks."""
