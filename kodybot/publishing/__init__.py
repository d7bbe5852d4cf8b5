"""The public bot pages and the task reference, generated from the policies."""
