"""For scrapyd-deploy, which builds an egg by running this file. pyproject.toml has the rest."""

from setuptools import setup

setup()
