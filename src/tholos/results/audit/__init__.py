"""Whether deliberation helped: computed on reading, from a run and its logged trials."""
