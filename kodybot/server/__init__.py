"""`scrapy serve`: pages for people, an API for programs, MCP for agents."""
