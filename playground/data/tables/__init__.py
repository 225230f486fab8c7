"""The user's own tables: from a file to columns, and from columns to examples."""
