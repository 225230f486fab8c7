"""The preview in which a table is checked and its columns are given their roles."""
