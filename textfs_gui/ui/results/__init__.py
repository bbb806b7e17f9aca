"""What can be done with any result: its dock, its details, comparing and exporting."""
