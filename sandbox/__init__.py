"""Stand-ins for the outside world, over real HTTP and SMTP on loopback, for the demo and the tests."""
