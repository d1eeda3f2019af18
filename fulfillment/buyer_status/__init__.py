"""What the buyer is told, on pages, by mail and through the API."""
