"""What every protocol needs of a panel: personas, prompts, turnout and the facilitator's points."""
