"""Where else the seller's names are for sale, so that none is sold twice."""
