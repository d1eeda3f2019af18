"""An unpaid order: opening Checkout, and following it until it is paid or over."""
