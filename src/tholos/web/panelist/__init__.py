"""The pages that a person reaches through their private link."""
