"""The files that are made of results: tables, reports, videos, predictions and bundles."""
