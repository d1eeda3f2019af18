"""After the release: looking for proof that the name has arrived."""
