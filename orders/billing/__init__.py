"""Who is billed: their details, the check of their VAT id, and the part of the seal that holds both."""
