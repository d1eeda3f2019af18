"""What any provider of payments does and says, and which providers there are."""
