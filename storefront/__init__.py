"""What buyers use: pages, sign-in and the API."""
