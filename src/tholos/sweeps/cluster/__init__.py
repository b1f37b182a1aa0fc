"""Share a sweep's runs among workers on any number of machines."""
