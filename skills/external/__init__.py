"""The operator's own skills: HTTP calls, plug-ins and MCP tools."""
