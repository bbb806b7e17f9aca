"""Search algorithms. They know only an Objective and arrays of priors."""
