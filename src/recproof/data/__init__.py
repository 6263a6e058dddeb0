"""Raw files to cleaned tables and splits."""
