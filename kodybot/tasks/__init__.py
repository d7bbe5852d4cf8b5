"""The base task, and the ways of working that several tasks share."""
