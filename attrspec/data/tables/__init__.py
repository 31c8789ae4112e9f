"""A reader for each format of table. Each imports its library when it is first used."""
