title: a custom design
finding: sets
