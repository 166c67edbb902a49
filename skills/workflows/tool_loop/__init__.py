"""The tool loop and its finish check. They know no database, skill or endpoint."""
