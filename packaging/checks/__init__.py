"""What an installed or bundled TextFS must do, tried as a user would, with the standard library alone."""
