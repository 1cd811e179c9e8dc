"""The Python and TypeScript libraries, and their examples."""
