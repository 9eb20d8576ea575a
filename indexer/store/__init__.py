"""The SQLite index: its schema, its versions, and the writing of rows."""
