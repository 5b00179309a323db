"""The site: server-rendered pages, a JSON endpoint, health and metrics."""
