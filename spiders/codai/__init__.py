"""codai builds and serves an AI assistant's web search."""
