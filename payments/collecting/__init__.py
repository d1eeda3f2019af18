"""An unpaid order: starting its payment, and following it until it is paid or over."""
