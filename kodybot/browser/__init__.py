"""Loading a page in Chromium, with every request it makes under the task's policy."""
