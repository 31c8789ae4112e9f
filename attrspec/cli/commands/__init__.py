"""A module for each command, which holds a function of its name. Each imports what is slow only when it is called."""
