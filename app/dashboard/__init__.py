"""The pages that keepers use. They show what the REST API gives."""
