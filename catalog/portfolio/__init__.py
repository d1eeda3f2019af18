"""Portfolio files. An import goes tables > columns > entries > plan > apply; export goes back."""
