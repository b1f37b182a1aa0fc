"""Take a person out of a study's store, its log and its forks."""
