"""Who may do what on this dashboard."""
