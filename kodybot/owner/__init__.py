"""The steps that TodasBot's owner's parts are made of. Each fetches, and hands facts to checks."""
